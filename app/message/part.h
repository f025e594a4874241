#pragma once

#include "app/documents/attachment.h"
#include "app/message/tool_use.h"

#include <variant>

namespace parlor::app {

struct TextPart {
    QString text;

    bool operator==(const TextPart&) const = default;
};

struct ThinkingPart {
    QString text;

    bool operator==(const ThinkingPart&) const = default;
};

/// One piece of a message. Code that must handle every kind uses std::visit, so the compiler asks for a new one's case.
using Part = std::variant<TextPart, ThinkingPart, Attachment, ToolUse>;
using Parts = QList<Part>;

/// Makes one visitor of a lambda for each kind.
template <typename... Lambdas>
struct Cases : Lambdas... {
    using Lambdas::operator()...;
};

template <typename... Lambdas>
Cases(Lambdas...) -> Cases<Lambdas...>;

/// "text", "thinking", "document", "picture" or "call", as the database and QML spell it.
QString kindNameOf(const Part& part);

/// The parts in their usual order: documents, thinking, text. An empty string makes no part.
Parts partsOf(const Attachments& attachments, const QString& thinking, const QString& text);

/// These two put a blank line between parts.
QString textIn(const Parts& parts);
QString thinkingIn(const Parts& parts);
Attachments attachmentsIn(const Parts& parts);
QList<ToolUse> callsIn(const Parts& parts);

/// What a model wrote in one go: some words, and then perhaps some calls.
struct Round {
    QString thinking;
    QString text;
    QList<ToolUse> calls;
};

/// The last has no calls, and may be empty.
QList<Round> roundsIn(const Parts& parts);

/// Adds what a model wrote next. However it alternates between thinking and text, they stay one part each until a part
/// of another kind comes.
void extend(Parts& parts, const Parts& more);

} // namespace parlor::app
