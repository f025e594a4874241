#include "app/history/json_splitter.h"

#include "app/history/json_reading.h"
#include "engine/base/fail.h"

namespace parlor::app {

void JsonSplitter::add(QByteArrayView bytes) {
    if (!std::exchange(hasBegun_, true)) {
        if (const auto encoding = encodingOfJson(bytes); encoding != QStringConverter::Utf8)
            decoder_.emplace(encoding);
        else if (bytes.startsWith("\xEF\xBB\xBF"))
            bytes = bytes.sliced(3);
    }
    if (decoder_)
        split(QByteArray(encoder_(QString((*decoder_)(bytes)))));
    else
        split(bytes);
}

void JsonSplitter::finish() {
    if (place_ == Place::Before)
        fail("It is empty.");
    if (place_ == Place::InList)
        fail("It is not valid JSON: it ends in the middle. Download or copy it again.");
    endItem();
}

void JsonSplitter::split(QByteArrayView text) {
    if (place_ == Place::Before) {
        const QByteArrayView words = text.trimmed();
        if (words.isEmpty())
            return;
        place_ = words.front() == '[' ? Place::InList : Place::InOther;
        if (place_ == Place::InList)
            text = QByteArrayView(words.begin() + 1, text.end());
    }
    while (place_ == Place::InList) {
        const qsizetype end = endOfItem(text);
        keep(text.first(end));
        if (end == text.size())
            return;
        if (text[end] == ']')
            place_ = Place::AfterList;
        text = text.sliced(end + 1);
        endItem();
    }
    if (place_ == Place::InOther)
        keep(text);
    else if (!text.trimmed().isEmpty())
        fail("It is not valid JSON: there is more after the end of its list.");
}

qsizetype JsonSplitter::endOfItem(QByteArrayView text) {
    for (qsizetype at = 0; at < text.size(); ++at) {
        const char byte = text[at];
        if (isInString_) {
            isInString_ = isEscaped_ || byte != '"';
            isEscaped_ = !isEscaped_ && byte == '\\';
        } else if (byte == '"') {
            isInString_ = true;
        } else if (depth_ == 0 && (byte == ',' || byte == ']')) {
            return at;
        } else if (byte == '{' || byte == '[') {
            ++depth_;
        } else if (depth_ > 0 && (byte == '}' || byte == ']')) {
            --depth_;
        }
    }
    return text.size();
}

void JsonSplitter::keep(QByteArrayView text) {
    if (item_.size() <= mostBytes_)
        item_.append(text);
}

void JsonSplitter::endItem() {
    if (const QByteArray item = std::exchange(item_, {}); !QByteArrayView(item).trimmed().isEmpty())
        visit_(item);
}

} // namespace parlor::app
