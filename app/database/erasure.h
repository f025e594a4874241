#pragma once

/// SQLite overwrites a row that is deleted, but copies of it stay in the search index, and in the pages that it was
/// once moved from. These remove them. After a failure, the next call starts over.
namespace parlor::app {

class SqlConnection;

/// Asks for `eraseDeleted` to write the file anew.
constexpr auto noteErasureDue = "INSERT OR IGNORE INTO erasure_due VALUES (1)";

/// The earlier texts of the notes. It takes milliseconds.
void eraseOldNotes(SqlConnection& connection);
/// The files that were removed from unsent messages. It copies those that remain.
void eraseOldUnsentParts(SqlConnection& connection);

/// Deletes the chats that are marked so. If anything has been deleted, it then writes the whole file anew.
void eraseDeleted(SqlConnection& connection);

} // namespace parlor::app
