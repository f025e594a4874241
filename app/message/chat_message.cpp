#include "app/message/chat_message.h"

namespace parlor::app {
namespace {

const QStringList& roleNames() {
    static const QStringList names{"user", "assistant"};
    return names;
}

const QStringList& stateNames() {
    static const QStringList names{"written", "waiting", "streaming", "complete",
                                   "limit",   "stopped", "failed",    "interrupted"};
    return names;
}

template <typename Kind>
bool isOfKind(const Part& part) {
    return std::holds_alternative<Kind>(part);
}

} // namespace

QString nameOf(MessageRole role) {
    return roleNames()[static_cast<int>(role)];
}

std::optional<MessageRole> roleNamed(const QString& name) {
    const qsizetype index = roleNames().indexOf(name);
    return index < 0 ? std::nullopt : std::optional(static_cast<MessageRole>(index));
}

QString nameOf(ReplyState state) {
    return stateNames()[static_cast<int>(state)];
}

ReplyState replyStateNamed(const QString& name) {
    return static_cast<ReplyState>(std::max<qsizetype>(stateNames().indexOf(name), 0));
}

QJsonObject ReplyDetails::toJson() const {
    if (model.isEmpty() && error.isEmpty() && thinkingSeconds == 0)
        return {};
    return {{"model", model},
            {"tokens", tokens},
            {"tokensPerSecond", tokensPerSecond},
            {"firstTokenSeconds", firstTokenSeconds},
            {"thinkingSeconds", thinkingSeconds},
            {"limit", limit},
            {"looped", looped},
            {"firstRemembered", firstRemembered},
            {"notices", notices},
            {"error", error}};
}

ReplyDetails ReplyDetails::fromJson(const QJsonObject& json) {
    return {.model = json["model"].toString(),
            .tokens = json["tokens"].toInt(),
            .tokensPerSecond = json["tokensPerSecond"].toDouble(),
            .firstTokenSeconds = json["firstTokenSeconds"].toDouble(),
            .thinkingSeconds = json["thinkingSeconds"].toDouble(),
            .limit = json["limit"].toInt(),
            .looped = json["looped"].toBool(),
            .firstRemembered = json["firstRemembered"].toInt(-1),
            .notices = json["notices"].toString(),
            .error = json["error"].toString()};
}

bool ChatMessage::isBlank() const {
    return std::ranges::all_of(parts, isOfKind<TextPart>) && text().trimmed().isEmpty();
}

ToolUse* ChatMessage::openCall() {
    for (Part& part : parts)
        if (auto* call = std::get_if<ToolUse>(&part); call != nullptr && call->isOpen())
            return call;
    return nullptr;
}

bool ChatMessage::hasOpenCall() const {
    return std::ranges::any_of(calls(), &ToolUse::isOpen);
}

Parts ChatMessage::settledParts() const {
    Parts settled = parts;
    while (!settled.isEmpty() &&
           (isOfKind<TextPart>(settled.constLast()) || isOfKind<ThinkingPart>(settled.constLast())))
        settled.removeLast();
    return settled;
}

qsizetype ChatMessage::length() const {
    const Round last = roundsIn(parts).constLast();
    return last.thinking.size() + last.text.size();
}

void ChatMessage::setText(const QString& text) {
    parts.removeIf(isOfKind<TextPart>);
    parts << partsOf({}, {}, text);
}

void ChatMessage::setAttachments(const Attachments& attachments) {
    parts.removeIf(isOfKind<Attachment>);
    parts = partsOf(attachments, {}, {}) + parts;
}

int ChatMessage::instalment() const {
    const auto* excerpt = isFromUser() || parts.isEmpty() ? nullptr : std::get_if<Attachment>(&parts.first());
    return excerpt != nullptr ? excerpt->instalment : 0;
}

} // namespace parlor::app
