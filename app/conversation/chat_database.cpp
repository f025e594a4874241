#include "app/conversation/chat_database.h"

#include <QDateTime>
#include <QDir>
#include <QSqlError>
#include <QUuid>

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

constexpr std::array<std::span<const char* const>, ChatDatabase::schemaVersion> versions{version1, version2};

bool meansDamage(const QSqlError& error) {
    constexpr int corrupt = 11;
    constexpr int notADatabase = 26;
    const int primaryCode = error.nativeErrorCode().toInt() & 0xFF;
    return primaryCode == corrupt || primaryCode == notADatabase;
}

} // namespace

ChatDatabase::ChatDatabase(QString file)
    : file_(std::move(file)), connection_(QSqlDatabase::addDatabase("QSQLITE", QUuid::createUuid().toString())) {
    QDir().mkpath(QFileInfo(file_).path());
    Opening opening = QFile::exists(damageMarker()) ? Opening::Damaged : open(file_);
    if (opening == Opening::Damaged) {
        setAside();
        if (!QFile::exists(file_))
            opening = open(file_);
    }
    if (opening == Opening::Done)
        return;
    const QString cause = opening == Opening::Newer
                              ? tr("%1 is from a later version of Parlor, and is left alone.").arg(file_)
                              : tr("%1 could not be opened: %2.").arg(file_, error_);
    open(":memory:");
    openingProblem_ = tr("%1 New chats will be lost when you quit, unless you export them.").arg(cause);
}

ChatDatabase::~ChatDatabase() {
    const QString name = std::exchange(connection_, {}).connectionName();
    QSqlDatabase::removeDatabase(name);
}

ChatDatabase::Opening ChatDatabase::open(const QString& name) {
    connection_.close();
    isDamaged_ = false;
    error_.clear();
    // SQLite gives its own files the permissions of this one.
    if (QFile created(name); name == file_)
        created.open(QIODevice::WriteOnly | QIODevice::NewOnly, QFile::ReadOwner | QFile::WriteOwner);
    connection_.setDatabaseName(name);
    if (!connection_.open()) {
        error_ = connection_.lastError().text();
        return Opening::Failed;
    }
    const int version = [this] {
        QSqlQuery query = run("PRAGMA user_version");
        return query.next() ? query.value(0).toInt() : 0;
    }();
    if (version > schemaVersion)
        return Opening::Newer;

    for (const char* pragma : {"journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON", "secure_delete = ON"})
        run(QString("PRAGMA ") + pragma);
    const auto prepare = [&] {
        for (int done = std::max(version, 0); done < schemaVersion; ++done) {
            for (const char* statement : versions[done])
                run(statement);
            run(QString("PRAGMA user_version = %1").arg(done + 1));
        }
        run("UPDATE messages SET state = 'interrupted' WHERE pending");
        run("DELETE FROM chats WHERE deleted");
    };
    const bool ready = error_.isEmpty() && transact(prepare);
    return ready ? Opening::Done : isDamaged_ ? Opening::Damaged : Opening::Failed;
}

/// Before the connection closes, which would write the log into the file.
void ChatDatabase::setAside() {
    const QString aside = file_ + QDateTime::currentDateTime().toString("'.damaged-'yyyyMMdd-hhmmss-zzz");
    if (QFile::exists(file_) && !QFile::rename(file_, aside)) {
        error_ = tr("it is damaged, and could not be moved");
        return;
    }
    for (const char* suffix : {"-wal", "-shm"})
        QFile::rename(file_ + suffix, aside + suffix);
    QFile::remove(damageMarker());
    openingProblem_ =
        tr("The file of your chats was damaged, so Parlor has started a new one. The old one is kept as %1.")
            .arg(aside);
}

QSqlQuery ChatDatabase::run(const QString& statement, const QVariantList& values) {
    QSqlQuery query(connection_);
    query.setForwardOnly(true);
    // SQLite may have rolled the transaction back by itself, and the rest would then be kept.
    if (inTransaction_ && !error_.isEmpty())
        return query;
    if (query.prepare(statement)) {
        for (const QVariant& value : values)
            query.addBindValue(value);
        if (query.exec())
            return query;
    }
    error_ = query.lastError().databaseText();
    if (meansDamage(query.lastError()) && !std::exchange(isDamaged_, true)) {
        QSqlQuery(connection_).exec("PRAGMA query_only = ON");
        QFile(damageMarker()).open(QIODevice::WriteOnly);
    }
    emit failed(isDamaged_ ? tr("%1 is damaged, and nothing more can be saved in it. Export the chats that you need: "
                                "the next start sets it aside.")
                                 .arg(file_)
                           : tr("Your chats could not be read or saved in %1: %2.").arg(file_, error_));
    return query;
}

bool ChatDatabase::transact(const std::function<void()>& work) {
    if (inTransaction_) {
        work();
        return error_.isEmpty();
    }
    error_.clear();
    inTransaction_ = true;
    run("BEGIN");
    work();
    run("COMMIT");
    inTransaction_ = false;
    if (!error_.isEmpty())
        connection_.rollback();
    return error_.isEmpty();
}

} // namespace parlor::app
