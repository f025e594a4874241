#pragma once

#include "app/message/conversation.h"

namespace parlor::app {

/// The branch in view, for people.
QByteArray toMarkdown(const Conversation& chat);

/// Every branch, with the chat's settings and dates.
QByteArray toJson(const Conversation& chat);

inline constexpr qint64 mostChatBytes = 1'000'000'000;

/// Reads what toJson() wrote, or a list of messages as OpenAI's API takes them. Throws an Error that names the cause.
Conversation parseChat(const QByteArray& bytes);

} // namespace parlor::app
