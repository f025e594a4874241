#include "app/message/part.h"

namespace parlor::app {
namespace {

bool isWords(const Part& part) {
    return std::holds_alternative<TextPart>(part) || std::holds_alternative<ThinkingPart>(part);
}

template <typename Kind>
QStringList wordsIn(const Parts& parts) {
    QStringList words;
    for (const Part& part : parts)
        if (const auto* wanted = std::get_if<Kind>(&part))
            words << wanted->text;
    return words;
}

} // namespace

QString kindNameOf(const Part& part) {
    return std::visit(Cases{[](const TextPart&) { return "text"; }, [](const ThinkingPart&) { return "thinking"; },
                            [](const Attachment& file) { return file.isPicture() ? "picture" : "document"; },
                            [](const ToolUse&) { return "call"; }},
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
    return wordsIn<TextPart>(parts).join("\n\n");
}

QString thinkingIn(const Parts& parts) {
    return wordsIn<ThinkingPart>(parts).join("\n\n");
}

Attachments attachmentsIn(const Parts& parts) {
    Attachments attachments;
    for (const Part& part : parts)
        if (const auto* attachment = std::get_if<Attachment>(&part))
            attachments << *attachment;
    return attachments;
}

QList<ToolUse> callsIn(const Parts& parts) {
    QList<ToolUse> calls;
    for (const Part& part : parts)
        if (const auto* call = std::get_if<ToolUse>(&part))
            calls << *call;
    return calls;
}

QList<Round> roundsIn(const Parts& parts) {
    QList<Round> rounds(1);
    const auto roundOf = [&](const ToolUse* call) -> Round& {
        const QList<ToolUse>& calls = rounds.last().calls;
        const bool goesOn = calls.isEmpty() || (call != nullptr && call->round == calls.last().round);
        return goesOn ? rounds.last() : rounds.emplace_back();
    };
    for (const Part& part : parts)
        std::visit(Cases{[&](const TextPart& text) { roundOf(nullptr).text += text.text; },
                         [&](const ThinkingPart& thinking) { roundOf(nullptr).thinking += thinking.text; },
                         [&](const ToolUse& call) { roundOf(&call).calls << call; }, [](const Attachment&) {}},
                   part);
    roundOf(nullptr);
    return rounds;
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
        parts << partsOf({}, wordsIn<ThinkingPart>(words).join(QString()), wordsIn<TextPart>(words).join(QString()));
    }
}

} // namespace parlor::app
