#pragma once

#include "app/message/conversation.h"

/// The table `parts`, which has a row for each part of a message. Message 0 is the chat's unsent one.
namespace parlor::app {

class ChatDatabase;

/// The parts of all of a chat's messages.
QHash<MessageId, Parts> readParts(ChatDatabase& database, ChatId chat);

/// Adds the rows of a message's parts. Of those that a sent message has already, it writes only the changed ones.
void writeParts(ChatDatabase& database, ChatId chat, const ChatMessage& message);

/// Removes the rows of a message's parts from a position on.
void removeParts(ChatDatabase& database, ChatId chat, MessageId message, qsizetype first = 0);

} // namespace parlor::app
