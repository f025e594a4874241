#pragma once

#include "app/message/conversation.h"

/// The tables that have a row for each part of a message.
namespace parlor::app {

class ChatDatabase;

/// The parts of all of a chat's messages.
QHash<MessageId, Parts> readParts(ChatDatabase& database, ChatId chat);

/// The search index writes a segment for each statement, so many parts join it far sooner in one.
enum class Indexing { Now, Later };

/// Adds the rows of a message's parts. Of those that it has already, it writes only the changed ones.
/// Returns how many rows it has: each picture of a call's result has its own, after the call's.
int writeParts(ChatDatabase& database, ChatId chat, const ChatMessage& message, Indexing indexing = Indexing::Now);
/// Takes those that were left for later.
void indexParts(ChatDatabase& database, const QList<ChatId>& chats);

/// Removes the rows of a message's parts from a position on.
void removeParts(ChatDatabase& database, ChatId chat, MessageId message, qsizetype first);

/// The files of a chat's unsent message. Chat 0 is the one that has not begun.
Parts readUnsentParts(ChatDatabase& database, ChatId chat);
void replaceUnsentParts(ChatDatabase& database, ChatId chat, const Parts& parts);

} // namespace parlor::app
