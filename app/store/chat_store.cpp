#include "app/store/chat_store.h"

#include "app/database/erasure.h"
#include "app/settings/setting_names.h"
#include "app/storage/json_text.h"
#include "app/store/part_rows.h"

namespace parlor::app {
namespace {

/// Starts the subject of each change that the user would miss: their words, or the deletion of some.
constexpr auto words = "words/";

QString subject(const QString& kind, qint64 id) {
    return kind + u'/' + QString::number(id);
}

QString editNote(MessageId message) {
    return subject("edit", message);
}

std::optional<QString> unlessEmpty(const QString& text) {
    return text.isEmpty() ? std::nullopt : std::optional(text);
}

qint64 now() {
    return QDateTime::currentMSecsSinceEpoch();
}

} // namespace

ChatStore::ChatStore(const QString& file) : database_(file), openingProblem_(database_.openingProblem()) {
    if (const QString cause = database_.maintain(eraseDeleted); !cause.isEmpty())
        openingProblem_ =
            tr("What you deleted is not yet erased from %1: %2. Parlor tries again when you quit.").arg(file, cause);
    erasureTimer_.setSingleShot(true);
    erasureTimer_.setInterval(std::chrono::seconds(1));
    connect(&erasureTimer_, &QTimer::timeout, this, [this] {
        database_.maintain(eraseOldNotes);
        if (std::exchange(hasRemovedFiles_, false))
            database_.maintain(eraseOldUnsentParts);
    });
}

ChatStore::~ChatStore() {
    database_.saveHeld();
    database_.maintain(eraseOldNotes);
    database_.maintain(eraseDeleted);
}

bool ChatStore::wouldLoseText() {
    return !database_.saveHeld() && database_.holds(words);
}

std::optional<Conversation> ChatStore::load(ChatId id) {
    QSqlQuery row = database_.run(
        "SELECT title, model, settings, template_time, leaf, project FROM chats WHERE id = ? AND NOT deleted", {id});
    if (!row.next())
        return std::nullopt;
    Conversation chat;
    chat.id = id;
    chat.title = row.value(0).toString();
    chat.model = row.value(1).toString();
    chat.values = objectFrom(row.value(2).toString());
    chat.templateTime = row.value(3).toLongLong();
    chat.leaf = row.value(4).toLongLong();
    chat.project = row.value(5).toLongLong();

    const QHash<MessageId, Parts> parts = readParts(database_, id);
    chat.unsent = unsentOf(id);
    row = database_.run("SELECT id, parent, role, state, details, notes.text FROM messages "
                        "LEFT JOIN notes ON name = 'edit/' || id WHERE messages.chat = ? ORDER BY id",
                        {id});
    while (row.next())
        chat.add({.id = row.value(0).toLongLong(),
                  .parent = row.value(1).toLongLong(),
                  .role = roleNamed(row.value(2).toString()).value_or(MessageRole::Assistant),
                  .parts = parts.value(row.value(0).toLongLong()),
                  .state = replyStateNamed(row.value(3).toString()),
                  .details = ReplyDetails::fromJson(objectFrom(row.value(4).toString())),
                  .edit = row.isNull(5) ? std::nullopt : std::optional(row.value(5).toString())});
    return chat;
}

Conversation ChatStore::loadNew() {
    Conversation chat;
    chat.unsent = unsentOf(0);
    return chat;
}

ChatMessage ChatStore::unsentOf(ChatId chat) {
    ChatMessage unsent{.role = MessageRole::User, .parts = readUnsentParts(database_, chat)};
    unsent.setText(note(unsentNote(chat)));
    return unsent;
}

bool ChatStore::append(Conversation& chat, MessageId parent, QList<ChatMessage> messages) {
    ChatId id = chat.id;
    const bool saved = database_.transact(words, [&] {
        if (id == 0)
            id = insert(chat);
        for (ChatMessage& message : messages) {
            message.parent = parent;
            parent = message.id = insert(id, message);
        }
        database_.run("UPDATE chats SET leaf = ?, updated = ? WHERE id = ?", {parent, now(), id});
    });
    if (!saved)
        return false;
    chat.id = id;
    chat.leaf = parent;
    for (const ChatMessage& message : messages)
        chat.add(message);
    emit listChanged();
    return true;
}

ChatId ChatStore::addCopy(const Conversation& chat) {
    ChatId id = 0;
    const bool saved = database_.transact(words, [&] {
        id = insert(chat);
        QHash<MessageId, MessageId> newIds;
        for (const auto& [oldId, original] : chat.messages()) {
            ChatMessage message = original;
            message.parent = newIds.value(message.parent);
            newIds.insert(oldId, insert(id, message));
        }
        database_.run("UPDATE chats SET leaf = ? WHERE id = ?", {newIds.value(chat.leaf), id});
    });
    emit listChanged();
    return saved ? id : 0;
}

ChatId ChatStore::insert(const Conversation& chat) {
    return database_
        .run("INSERT INTO chats (title, created, updated, model, settings, template_time, project) "
             "VALUES (?, ?, ?, ?, ?, ?, nullif(?, 0))",
             {chat.title, now(), now(), chat.model, textOf(chat.values), chat.templateTime, chat.project})
        .lastInsertId()
        .toLongLong();
}

MessageId ChatStore::insert(ChatId chat, ChatMessage message) {
    const QSqlQuery inserted = database_.run(
        "INSERT INTO messages (chat, parent, created, role, state, details) VALUES (?, nullif(?, 0), ?, ?, ?, ?)",
        {chat, message.parent, now(), nameOf(message.role), nameOf(message.state), textOf(message.details.toJson())});
    message.id = inserted.lastInsertId().toLongLong();
    writeParts(database_, chat, message);
    return message.id;
}

void ChatStore::saveUnsentText(ChatId chat, const QString& text) {
    keepNote(unsentNote(chat), chat, unlessEmpty(text));
}

void ChatStore::saveUnsentFiles(ChatId chat, ChatMessage unsent) {
    unsent.setText({});
    database_.keep(words + subject("unsent files", chat), [&] { replaceUnsentParts(database_, chat, unsent.parts); });
}

void ChatStore::saveEdit(ChatId chat, const ChatMessage& message) {
    keepNote(editNote(message.id), chat, message.edit);
}

void ChatStore::eraseOldTexts() {
    erasureTimer_.start();
}

void ChatStore::eraseOldAttachments() {
    database_.keep("erasure", noteErasureDue, {});
    hasRemovedFiles_ = true;
    erasureTimer_.start();
}

QString ChatStore::note(const QString& name) {
    QSqlQuery row = database_.run("SELECT text FROM notes WHERE name = ?", {name});
    return row.next() ? row.value(0).toString() : QString();
}

void ChatStore::setNote(const QString& name, const QString& text) {
    keepNote(name, 0, unlessEmpty(text));
}

void ChatStore::keepNote(const QString& name, ChatId chat, const std::optional<QString>& text) {
    if (text)
        database_.keep(words + name, "REPLACE INTO notes VALUES (?, nullif(?, 0), ifnull(?, ''))", {name, chat, *text});
    else
        database_.keep(words + name, "DELETE FROM notes WHERE name = ?", {name});
}

void ChatStore::adoptNotes(const QMap<QString, QString>& notes, QObject& caller, std::function<void()> whenSaved) {
    const auto add = [&] {
        for (const auto& [name, text] : notes.asKeyValueRange())
            if (!text.isEmpty())
                database_.run("INSERT OR IGNORE INTO notes VALUES (?, NULL, ?)", {name, text});
    };
    if (database_.isSaved() && database_.transact("adoption", add)) {
        whenSaved();
        return;
    }
    database_.keep("adoption", add);
    connect(&database_, &ChatDatabase::savingProblemChanged, &caller, [this, whenSaved = std::move(whenSaved)] {
        if (database_.isSaved())
            whenSaved();
    });
}

void ChatStore::save(const Conversation& chat) {
    if (chat.id != 0)
        database_.keep(subject("chat", chat.id),
                       "UPDATE chats SET model = ?, settings = ?, template_time = ?, leaf = ? WHERE id = ?",
                       {chat.model, textOf(chat.values), chat.templateTime, chat.leaf, chat.id});
}

void ChatStore::save(ChatId chat, const ChatMessage& message) {
    database_.keep(words + subject("message", message.id), [&] {
        database_.run("UPDATE messages SET state = ?, details = ? WHERE id = ?",
                      {nameOf(message.state), textOf(message.details.toJson()), message.id});
        writeParts(database_, chat, message);
        removeParts(database_, chat, message.id, message.parts.size());
    });
}

QByteArray ChatStore::tokensOf(MessageId reply) {
    QSqlQuery row = database_.run("SELECT tokens FROM messages WHERE id = ?", {reply});
    return row.next() ? row.value(0).toByteArray() : QByteArray();
}

void ChatStore::saveTokens(MessageId reply, const QByteArray& record) {
    database_.keep(subject("tokens", reply), "UPDATE messages SET tokens = ? WHERE id = ?", {record, reply});
}

void ChatStore::rename(ChatId id, const QString& title) {
    database_.keep(words + subject("title", id), "UPDATE chats SET title = ? WHERE id = ?", {title, id});
    emit listChanged();
}

void ChatStore::setProject(ChatId id, ProjectId project) {
    database_.keep(subject("project of", id), "UPDATE chats SET project = nullif(?, 0) WHERE id = ?", {project, id});
    emit listChanged();
}

void ChatStore::setPinned(ChatId id, bool pinned) {
    database_.keep(subject("pin", id), "UPDATE chats SET pinned = ? WHERE id = ?", {pinned, id});
    emit listChanged();
}

void ChatStore::setDeleted(ChatId id, bool deleted) {
    database_.keep(words + subject("deletion", id), "UPDATE chats SET deleted = ? WHERE id = ?", {deleted, id});
    emit listChanged();
}

} // namespace parlor::app
