#include "app/documents/web/flow.h"

#include "app/documents/refusal.h"

namespace parlor::app {

void TextFlow::addWords(QStringView text, const Look& look) {
    const auto isSpace = [](QChar character) { return character <= u' '; };
    while (!text.isEmpty()) {
        const qsizetype length = std::ranges::find_if(text, isSpace) - text.begin();
        addVerbatim(text.first(length), look);
        if (length < text.size() && !space_)
            space_ = look;
        text = text.mid(length + 1);
    }
}

void TextFlow::addVerbatim(QStringView text, const Look& look) {
    if (text.isEmpty())
        return;
    if (const std::optional<Look> space = std::exchange(space_, {}); space && !startsLine_)
        paragraph_.add(u" ", *space);
    paragraph_.add(text, look);
    startsLine_ = text.endsWith(u'\n');
}

void TextFlow::breakLine() {
    space_.reset();
    addVerbatim(u"\n");
}

void TextFlow::addBlock(const std::function<void()>& fill, const QString& marker, const QString& indent) {
    endParagraph();
    const qsizetype lengthBefore = text_.size();
    const QString outerLead = std::exchange(lead_, lead_ + marker);
    const QString outerIndent = std::exchange(indent_, indent_ + indent);
    fill();
    endParagraph();
    indent_ = outerIndent;
    lead_ = text_.size() == lengthBefore ? outerLead : outerIndent;
}

void TextFlow::endParagraph() {
    startsLine_ = true;
    QString lines = paragraph_.take().replace(QChar::Nbsp, u' ');
    if (QStringView(lines).trimmed().isEmpty())
        return;
    checkLength(lines.count(u'\n') * indent_.size());
    addLine(text_, std::exchange(lead_, indent_) + lines.replace(u'\n', u'\n' + indent_));
}

QString TextFlow::take() {
    endParagraph();
    return std::exchange(text_, {});
}

} // namespace parlor::app
