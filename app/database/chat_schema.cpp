#include "app/database/chat_schema.h"

#include "app/database/search_words.h"
#include "app/database/sql_connection.h"

#include <span>

namespace parlor::app {
namespace {

// Times are in milliseconds since 1970, except for template_time, which is in seconds.
constexpr const char* chatTables[] = {
    R"(CREATE TABLE chats (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        uid TEXT NOT NULL DEFAULT (lower(hex(randomblob(16)))),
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
        id INTEGER PRIMARY KEY CHECK (id >> 24 = chat), -- so that the search index alone says which chats match
        chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
        message INTEGER NOT NULL,
        position INTEGER NOT NULL, -- in its message, from 0
        kind TEXT NOT NULL,
        searchable INTEGER NOT NULL, -- whether its words are in the index
        words TEXT, -- those of its text or its name, as searchWordsOf gives them, once its message has ended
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

constexpr const char* organisingTables[] = {
    R"(CREATE TABLE projects (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        uid TEXT NOT NULL,
        name TEXT,
        instructions TEXT,
        model TEXT,
        sources TEXT -- a JSON array of paths
        ))",
    R"(CREATE TABLE deleted_messages ( -- so that importing their chat again does not bring them back
        id INTEGER PRIMARY KEY,
        chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
        created INTEGER NOT NULL,
        role TEXT NOT NULL))",
    "CREATE INDEX deleted_messages_by_chat ON deleted_messages (chat)",
    "ALTER TABLE chats ADD COLUMN project INTEGER",
    "ALTER TABLE chats ADD COLUMN archived INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE chats ADD COLUMN title_words TEXT",
    "ALTER TABLE chats ADD COLUMN tools TEXT", // a JSON array
    "CREATE INDEX chats_by_uid ON chats (uid)",
    "CREATE INDEX chats_by_time ON chats (updated, id, title_words) WHERE NOT deleted",
};

constexpr const char* searchIndexes[] = {
    // Trigrams find a word inside a longer one.
    "CREATE VIEW texts AS SELECT id, words FROM parts WHERE searchable",
    R"(CREATE VIRTUAL TABLE search USING fts5 (words, content = texts, content_rowid = id, columnsize = 0,
        tokenize = 'trigram case_sensitive 1'))",
    "INSERT INTO search (search) VALUES ('rebuild')",
    R"(CREATE TRIGGER index_added AFTER INSERT ON parts WHEN new.searchable BEGIN
        INSERT INTO search (rowid, words) VALUES (new.id, new.words);
    END)",
    R"(CREATE TRIGGER index_changed AFTER UPDATE ON parts WHEN old.searchable OR new.searchable BEGIN
        INSERT INTO search (search, rowid, words) SELECT 'delete', old.id, old.words WHERE old.searchable;
        INSERT INTO search (rowid, words) SELECT new.id, new.words WHERE new.searchable;
    END)",
    R"(CREATE TRIGGER index_removed AFTER DELETE ON parts WHEN old.searchable BEGIN
        INSERT INTO search (search, rowid, words) VALUES ('delete', old.id, old.words);
    END)",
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
    R"(WITH old (chat, message, rank, kind, attachment) AS (
            SELECT chat, message, 0, 'document', id FROM attachments WHERE message IS NOT NULL
            UNION ALL SELECT chat, id, 1, 'thinking', NULL FROM messages WHERE thinking <> ''
            UNION ALL SELECT chat, id, 2, 'text', NULL FROM messages WHERE content <> ''),
        numbered AS (SELECT *,
            (chat << 24) + row_number() OVER (PARTITION BY chat ORDER BY message, rank, attachment) AS part,
            row_number() OVER (PARTITION BY message ORDER BY rank, attachment) - 1 AS position FROM old)
        INSERT INTO parts (id, chat, message, position, kind, searchable, name, details, content)
        SELECT part, n.chat, n.message, position, kind, 0, a.name, a.details,
            CASE kind WHEN 'document' THEN a.content WHEN 'thinking' THEN m.thinking ELSE m.content END
        FROM numbered n LEFT JOIN messages m ON m.id = n.message LEFT JOIN attachments a ON a.id = attachment)",
    R"(INSERT INTO unsent_parts SELECT chat, id, 'document', name, details, content FROM attachments
        WHERE message IS NULL)",
    "INSERT INTO notes SELECT 'draft/' || id, id, draft FROM chats WHERE draft <> ''",
    "DROP TABLE attachments",
    "ALTER TABLE messages DROP COLUMN content",
    "ALTER TABLE messages DROP COLUMN thinking",
    "ALTER TABLE chats DROP COLUMN draft",
    // Version 2 left traces of what was deleted.
    "INSERT INTO erasure_due VALUES (1)",
};

void addWordsOfParts(SqlConnection& connection, const QString& condition) {
    QSqlQuery row = connection.run(
        "SELECT id, iif(kind IN ('text', 'thinking', 'call'), content, name) FROM parts WHERE NOT searchable AND " +
        condition);
    while (row.next())
        connection.run("UPDATE parts SET searchable = 1, words = ? WHERE id = ?",
                       {searchWordsOf(row.value(1).toString()), row.value(0)});
}

void addWordsOfTitles(SqlConnection& connection) {
    QSqlQuery row = connection.run("SELECT id, title FROM chats NOT INDEXED");
    while (row.next())
        connection.run("UPDATE chats SET title_words = ? WHERE id = ?",
                       {searchWordsOf(row.value(1).toString()), row.value(0)});
}

void endPendingReplies(SqlConnection& connection) {
    addWordsOfParts(connection, "(chat, message) IN (SELECT chat, id FROM messages WHERE pending)");
    connection.run("UPDATE messages SET state = 'interrupted' WHERE pending");
}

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
        run(organisingTables);
        addWordsOfTitles(connection);
        addWordsOfParts(connection, "true");
        run(searchIndexes);
        connection.run(QString("PRAGMA user_version = %1").arg(chatSchemaVersion));
    }
    endPendingReplies(connection);
    connection.run("COMMIT");
}

} // namespace parlor::app
