#include "app/database/chat_schema.h"

#include "app/database/sql_connection.h"

#include <array>
#include <span>

namespace parlor::app {
namespace {

// Times are in milliseconds since 1970, but for template_time. A released statement is never changed: a later version
// adds statements that bring an older file up to date.
constexpr const char* version1[] = {
    R"(CREATE TABLE chats (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        uid TEXT NOT NULL DEFAULT (lower(hex(randomblob(16)))), -- names the chat's files outside the database
        title TEXT,
        pinned INTEGER NOT NULL DEFAULT 0,
        deleted INTEGER NOT NULL DEFAULT 0, -- until the deletion can no longer be undone
        created INTEGER NOT NULL,
        updated INTEGER NOT NULL,
        model TEXT,
        settings TEXT, -- a JSON object
        template_time INTEGER NOT NULL,
        draft TEXT,
        leaf INTEGER))",
    R"(CREATE TABLE messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
        parent INTEGER,
        created INTEGER NOT NULL,
        role TEXT NOT NULL,
        state TEXT NOT NULL,
        pending INTEGER GENERATED ALWAYS AS (state IN ('waiting', 'streaming')),
        details TEXT, -- a JSON object
        content TEXT,
        thinking TEXT,
        tokens BLOB -- a reply's tokens and their alternatives, as a TokenRecord
        ))",
    "CREATE INDEX messages_by_chat ON messages (chat)",
    "CREATE INDEX pending_messages ON messages (id) WHERE pending",
    R"(CREATE TABLE attachments (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
        message INTEGER, -- null while it belongs to the draft
        name TEXT,
        details TEXT, -- a JSON object
        content TEXT))",
    "CREATE INDEX attachments_by_chat ON attachments (chat)",
    // Trigrams find a word inside a sentence without spaces. A reply is indexed once it has ended.
    "CREATE VIRTUAL TABLE search USING fts5 (content, content = messages, content_rowid = id, tokenize = trigram)",
    R"(CREATE TRIGGER index_added AFTER INSERT ON messages WHEN NOT new.pending BEGIN
        INSERT INTO search (rowid, content) VALUES (new.id, new.content);
    END)",
    R"(CREATE TRIGGER index_changed AFTER UPDATE OF content, state ON messages BEGIN
        INSERT INTO search (search, rowid, content) SELECT 'delete', old.id, old.content WHERE NOT old.pending;
        INSERT INTO search (rowid, content) SELECT new.id, new.content WHERE NOT new.pending;
    END)",
    R"(CREATE TRIGGER index_removed AFTER DELETE ON messages WHEN NOT old.pending BEGIN
        INSERT INTO search (search, rowid, content) VALUES ('delete', old.id, old.content);
    END)",
};

constexpr const char* version2[] = {
    // Version 1 kept nothing in it.
    "DROP TABLE attachments",
    R"(CREATE TABLE attachments (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        chat INTEGER REFERENCES chats ON DELETE CASCADE, -- null in the draft of a chat that has not begun
        message INTEGER, -- null while it belongs to the draft
        name TEXT,
        details TEXT, -- a JSON object
        content TEXT))",
    "CREATE INDEX attachments_by_chat ON attachments (chat)",
    // A word under three characters is found by the trigrams that start with it. None starts in the last two
    // characters of a message, so those have an index of their own.
    "CREATE VIRTUAL TABLE trigrams USING fts5vocab (search, instance)",
    "CREATE INDEX messages_by_ending ON messages (lower(substr(content, -2))) WHERE NOT pending",
    "CREATE INDEX messages_by_last ON messages (lower(substr(content, -1))) WHERE NOT pending",
};

constexpr const char* version3[] = {
    R"(CREATE TABLE notes ( -- what the user has written but not sent: drafts, edits, default prompts and presets
        name TEXT PRIMARY KEY,
        chat INTEGER REFERENCES chats ON DELETE CASCADE, -- null unless it ends with a chat
        text TEXT NOT NULL))",
    "INSERT INTO notes SELECT 'draft/' || id, id, draft FROM chats WHERE draft <> ''",
    "ALTER TABLE chats DROP COLUMN draft",
    // It has a row while the file may still hold traces of something deleted, as any from version 2 may.
    "CREATE TABLE erasure_due (due INTEGER PRIMARY KEY)",
    "INSERT INTO erasure_due SELECT 1 FROM sqlite_sequence LIMIT 1",
};

constexpr std::array<std::span<const char* const>, chatSchemaVersion> versions{version1, version2, version3};

} // namespace

void upgradeChatSchema(SqlConnection& connection, int version) {
    connection.run("BEGIN");
    for (int done = std::max(version, 0); done < chatSchemaVersion; ++done) {
        for (const char* statement : versions[done])
            connection.run(statement);
        connection.run(QString("PRAGMA user_version = %1").arg(done + 1));
    }
    connection.run("UPDATE messages SET state = 'interrupted' WHERE pending");
    connection.run("COMMIT");
}

} // namespace parlor::app
