#include "app/message/part.h"

namespace parlor::app {
namespace {

bool isWords(const Part& part) {
    return std::holds_alternative<TextPart>(part) || std::holds_alternative<ThinkingPart>(part);
}

template <typename Kind>
QString wordsIn(const Parts& parts) {
    QString words;
    for (const Part& part : parts)
        if (const auto* wanted = std::get_if<Kind>(&part))
            words += wanted->text;
    return words;
}

} // namespace

QString kindNameOf(const Part& part) {
    return std::visit(Cases{[](const TextPart&) { return "text"; }, [](const ThinkingPart&) { return "thinking"; },
                            [](const Attachment& file) { return file.isPicture() ? "picture" : "document"; }},
                      part);
}

Parts partsOf(const Attachments& attachments, const QString& thinking, const QString& text) {
    Parts parts(attachments.begin(), attachments.end());
    if (!thinking.isEmpty())
        parts.append(ThinkingPart{thinking});
    if (!text.isEmpty())
        parts.append(TextPart{text});
    return parts;
}

QString textIn(const Parts& parts) {
    return wordsIn<TextPart>(parts);
}

QString thinkingIn(const Parts& parts) {
    return wordsIn<ThinkingPart>(parts);
}

Attachments attachmentsIn(const Parts& parts) {
    Attachments attachments;
    for (const Part& part : parts)
        if (const auto* attachment = std::get_if<Attachment>(&part))
            attachments << *attachment;
    return attachments;
}

void extend(Parts& parts, const Parts& more) {
    for (const Part& next : more) {
        if (!isWords(next)) {
            parts << next;
            continue;
        }
        Parts words{next};
        while (!parts.isEmpty() && isWords(parts.constLast()))
            words.prepend(parts.takeLast());
        parts << partsOf({}, thinkingIn(words), textIn(words));
    }
}

} // namespace parlor::app
