#pragma once

#include "app/store/part_rows.h"

/// The tables that have a row for each chat and for each message. What writes must be called within a change.
namespace parlor::app {

/// Empty if it is missing or deleted.
std::optional<Conversation> readChat(ChatDatabase& database, ChatId id);
ChatMessage readUnsent(ChatDatabase& database, ChatId chat);

/// The name of the note that holds an edit under way.
QString editNoteOf(MessageId message);

/// Gives it the uid and the times that it lacks.
void stampAsNew(Conversation& chat);
/// Without its messages.
ChatId insertChat(ChatDatabase& database, const Conversation& chat);
/// Under its own id if it has one.
MessageId insertMessage(ChatDatabase& database, ChatId chat, ChatMessage message, Indexing indexing = Indexing::Now);

/// Stands for an attachment that an import lacked, until a later one has it.
inline constexpr auto missingFileText = "[This file was not in the export]";

/// What became of a chat that was imported.
struct Brought {
    ChatId chat = 0;
    bool isNew = false;
    int messages = 0; ///< Those that were added, or got their files.
};

/// Adds a chat under new ids or, to the one that has its uid, the messages that that lacks and has not deleted.
/// indexParts() must follow.
Brought mergeChat(ChatDatabase& database, Conversation chat);

/// Deletes, restores and moves messages, so that the chat has the tree of `after`.
void rewriteTree(ChatDatabase& database, const Conversation& before, const Conversation& after);

} // namespace parlor::app
