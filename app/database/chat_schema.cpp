#include "app/database/chat_schema.h"

#include "app/database/sql_connection.h"

#include <span>

namespace parlor::app {
namespace {

// Times are in milliseconds since 1970, except for template_time, which is in seconds.
constexpr const char* chatTables[] = {
    R"(CREATE TABLE chats (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        title TEXT,
        pinned INTEGER NOT NULL DEFAULT 0,
        deleted INTEGER NOT NULL DEFAULT 0, -- until the deletion can no longer be undone
        created INTEGER NOT NULL,
        updated INTEGER NOT NULL,
        model TEXT,
        settings TEXT, -- a JSON object
        template_time INTEGER NOT NULL,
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
        tokens BLOB -- a reply's tokens and their alternatives, as a TokenRecord
        ))",
    "CREATE INDEX messages_by_chat ON messages (chat)",
    "CREATE INDEX pending_messages ON messages (id) WHERE pending",
};

constexpr const char* contentTables[] = {
    R"(CREATE TABLE parts (
        id INTEGER PRIMARY KEY,
        chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
        message INTEGER NOT NULL,
        position INTEGER NOT NULL, -- in its message, from 0
        kind TEXT NOT NULL,
        searchable INTEGER NOT NULL, -- true of a text, once its message has ended
        name TEXT,
        details TEXT, -- a JSON object
        content -- a text, or bytes
        ))",
    "CREATE UNIQUE INDEX parts_in_order ON parts (chat, message, position)",
    R"(CREATE TABLE unsent_parts ( -- the files of a message that has not been sent; apart, so as to be quick to erase
        chat INTEGER REFERENCES chats ON DELETE CASCADE, -- null if the chat has not begun
        position INTEGER NOT NULL,
        kind TEXT NOT NULL,
        name TEXT,
        details TEXT,
        content))",
    R"(CREATE TABLE notes ( -- what the user has written but not sent: messages, edits, default prompts and presets
        name TEXT PRIMARY KEY,
        chat INTEGER REFERENCES chats ON DELETE CASCADE, -- null unless it ends with a chat
        text TEXT NOT NULL))",
    // It has a row while the file may still hold traces of something deleted.
    "CREATE TABLE erasure_due (due INTEGER PRIMARY KEY)",
};

constexpr const char* projectTables[] = {
    R"(CREATE TABLE projects (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT,
        instructions TEXT,
        model TEXT,
        sources TEXT -- a JSON array of paths
        ))",
    "ALTER TABLE chats ADD COLUMN project INTEGER",
};

constexpr const char* searchIndexes[] = {
    // Trigrams find a word inside a sentence without spaces.
    "CREATE VIEW texts AS SELECT id, content FROM parts WHERE searchable",
    "CREATE VIRTUAL TABLE search USING fts5 (content, content = texts, content_rowid = id, tokenize = trigram)",
    "INSERT INTO search (search) VALUES ('rebuild')",
    R"(CREATE TRIGGER index_added AFTER INSERT ON parts WHEN new.searchable BEGIN
        INSERT INTO search (rowid, content) VALUES (new.id, new.content);
    END)",
    R"(CREATE TRIGGER index_changed AFTER UPDATE ON parts WHEN old.searchable OR new.searchable BEGIN
        INSERT INTO search (search, rowid, content) SELECT 'delete', old.id, old.content WHERE old.searchable;
        INSERT INTO search (rowid, content) SELECT new.id, new.content WHERE new.searchable;
    END)",
    R"(CREATE TRIGGER index_removed AFTER DELETE ON parts WHEN old.searchable BEGIN
        INSERT INTO search (search, rowid, content) VALUES ('delete', old.id, old.content);
    END)",
    // A word under three characters is found by the trigrams that start with it. None starts in the last two
    // characters of a text, so those have indexes of their own.
    "CREATE VIRTUAL TABLE trigrams USING fts5vocab (search, instance)",
    "CREATE INDEX texts_by_ending ON parts (lower(substr(content, -2))) WHERE searchable",
    "CREATE INDEX texts_by_last ON parts (lower(substr(content, -1))) WHERE searchable",
};

/// Version 2 had a message's text and thinking in its row, its documents in `attachments`, and a chat's unsent text in
/// the chat's row.
constexpr const char* moveContentOfVersion2[] = {
    "DROP TRIGGER index_added",
    "DROP TRIGGER index_changed",
    "DROP TRIGGER index_removed",
    "DROP TABLE trigrams",
    "DROP TABLE search",
    "DROP INDEX messages_by_ending",
    "DROP INDEX messages_by_last",
    R"(INSERT INTO parts (chat, message, position, kind, searchable, name, details, content)
        SELECT chat, message, position, 'document', 0, name, details, content FROM attachments JOIN
        (SELECT id, row_number() OVER (PARTITION BY chat, message ORDER BY id) - 1 AS position FROM attachments)
        USING (id) WHERE message IS NOT NULL)",
    R"(INSERT INTO unsent_parts SELECT chat, id, 'document', name, details, content FROM attachments
        WHERE message IS NULL)",
    R"(INSERT INTO parts (chat, message, position, kind, searchable, content)
        SELECT chat, id, (SELECT count(*) FROM parts WHERE chat = m.chat AND message = m.id), 'thinking', 0, thinking
        FROM messages m WHERE thinking <> '')",
    R"(INSERT INTO parts (chat, message, position, kind, searchable, content)
        SELECT chat, id, (SELECT count(*) FROM parts WHERE chat = m.chat AND message = m.id), 'text', 1, content
        FROM messages m WHERE content <> '' ORDER BY id)",
    "INSERT INTO notes SELECT 'draft/' || id, id, draft FROM chats WHERE draft <> ''",
    "DROP TABLE attachments",
    "ALTER TABLE messages DROP COLUMN content",
    "ALTER TABLE messages DROP COLUMN thinking",
    "ALTER TABLE chats DROP COLUMN draft",
    "ALTER TABLE chats DROP COLUMN uid",
    // Version 2 left traces of what was deleted.
    "INSERT INTO erasure_due VALUES (1)",
};

constexpr const char* endPendingReplies[] = {
    R"(UPDATE parts SET searchable = 1
        WHERE kind = 'text' AND (chat, message) IN (SELECT chat, id FROM messages WHERE pending))",
    "UPDATE messages SET state = 'interrupted' WHERE pending",
};

} // namespace

void upgradeChatSchema(SqlConnection& connection, int version) {
    const auto run = [&](std::span<const char* const> statements) {
        for (const char* statement : statements)
            connection.run(statement);
    };
    connection.run("BEGIN");
    if (version < chatSchemaVersion) {
        if (version == 0)
            run(chatTables);
        run(contentTables);
        if (version == 2)
            run(moveContentOfVersion2);
        run(projectTables);
        run(searchIndexes);
        connection.run(QString("PRAGMA user_version = %1").arg(chatSchemaVersion));
    }
    run(endPendingReplies);
    connection.run("COMMIT");
}

} // namespace parlor::app
