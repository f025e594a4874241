#include "app/conversation/chat_store.h"

#include <QJsonDocument>

namespace parlor::app {
namespace {

QString toText(const QJsonObject& json) {
    return QString::fromUtf8(QJsonDocument(json).toJson(QJsonDocument::Compact));
}

QJsonObject toObject(const QVariant& text) {
    return QJsonDocument::fromJson(text.toByteArray()).object();
}

qint64 now() {
    return QDateTime::currentMSecsSinceEpoch();
}

Attachment attachmentAt(const QSqlQuery& row) {
    return Attachment::from(row.value(0).toString(), row.value(1).toString(), toObject(row.value(2)));
}

} // namespace

ChatStore::~ChatStore() {
    database_.run("DELETE FROM chats WHERE deleted");
}

std::optional<Conversation> ChatStore::load(ChatId id) {
    QSqlQuery row = database_.run(
        "SELECT title, model, settings, template_time, draft, leaf FROM chats WHERE id = ? AND NOT deleted", {id});
    if (!row.next())
        return std::nullopt;
    Conversation chat;
    chat.id = id;
    chat.title = row.value(0).toString();
    chat.model = row.value(1).toString();
    chat.values = toObject(row.value(2));
    chat.templateTime = row.value(3).toLongLong();
    chat.draft = row.value(4).toString();
    chat.leaf = row.value(5).toLongLong();

    row = database_.run(
        "SELECT id, parent, role, content, thinking, state, details FROM messages WHERE chat = ? ORDER BY id", {id});
    while (row.next())
        chat.add({.id = row.value(0).toLongLong(),
                  .parent = row.value(1).toLongLong(),
                  .fromUser = row.value(2).toString() == "user",
                  .text = row.value(3).toString(),
                  .thinking = row.value(4).toString(),
                  .state = replyStateNamed(row.value(5).toString()),
                  .details = ReplyDetails::fromJson(toObject(row.value(6)))});

    row = database_.run("SELECT name, content, details, message FROM attachments WHERE chat = ? ORDER BY id", {id});
    while (row.next()) {
        const MessageId message = row.value(3).toLongLong();
        (chat.contains(message) ? chat.at(message).attachments : chat.draftAttachments) << attachmentAt(row);
    }
    return chat;
}

bool ChatStore::append(Conversation& chat, MessageId parent, QList<ChatMessage> messages) {
    ChatId id = chat.id;
    const bool saved = database_.transact([&] {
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
    const bool saved = database_.transact([&] {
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
        .run("INSERT INTO chats (title, created, updated, model, settings, template_time) VALUES (?, ?, ?, ?, ?, ?)",
             {chat.title, now(), now(), chat.model, toText(chat.values), chat.templateTime})
        .lastInsertId()
        .toLongLong();
}

MessageId ChatStore::insert(ChatId chat, const ChatMessage& message) {
    const MessageId id =
        database_
            .run("INSERT INTO messages (chat, parent, created, role, state, details, content, thinking) "
                 "VALUES (?, nullif(?, 0), ?, ?, ?, ?, ?, ?)",
                 {chat, message.parent, now(), message.fromUser ? "user" : "assistant", nameOf(message.state),
                  toText(message.details.toJson()), message.text, message.thinking})
            .lastInsertId()
            .toLongLong();
    insert(chat, id, message.attachments);
    return id;
}

void ChatStore::insert(ChatId chat, MessageId message, const Attachments& attachments) {
    for (const Attachment& attachment : attachments)
        database_.run("INSERT INTO attachments (chat, message, name, details, content) "
                      "VALUES (nullif(?, 0), nullif(?, 0), ?, ?, ?)",
                      {chat, message, attachment.name, toText(attachment.details()), attachment.text});
}

Attachments ChatStore::draftAttachments(ChatId chat) {
    Attachments attachments;
    QSqlQuery row = database_.run(
        "SELECT name, content, details FROM attachments WHERE chat IS nullif(?, 0) AND message IS NULL ORDER BY id",
        {chat});
    while (row.next())
        attachments << attachmentAt(row);
    return attachments;
}

void ChatStore::saveDraftAttachments(ChatId chat, const Attachments& attachments) {
    database_.transact([&] {
        database_.run("DELETE FROM attachments WHERE chat IS nullif(?, 0) AND message IS NULL", {chat});
        insert(chat, 0, attachments);
    });
}

void ChatStore::save(const Conversation& chat) {
    database_.run("UPDATE chats SET model = ?, settings = ?, draft = ?, leaf = ? WHERE id = ?",
                  {chat.model, toText(chat.values), chat.draft, chat.leaf, chat.id});
}

void ChatStore::save(const ChatMessage& reply) {
    database_.run("UPDATE messages SET state = ?, details = ?, content = ?, thinking = ? WHERE id = ?",
                  {nameOf(reply.state), toText(reply.details.toJson()), reply.text, reply.thinking, reply.id});
}

void ChatStore::saveAttachments(ChatId chat, const ChatMessage& message) {
    database_.transact([&] {
        database_.run("DELETE FROM attachments WHERE chat = ? AND message = ?", {chat, message.id});
        insert(chat, message.id, message.attachments);
    });
}

QByteArray ChatStore::tokensOf(MessageId reply) {
    QSqlQuery row = database_.run("SELECT tokens FROM messages WHERE id = ?", {reply});
    return row.next() ? row.value(0).toByteArray() : QByteArray();
}

void ChatStore::saveTokens(MessageId reply, const QByteArray& record) {
    database_.run("UPDATE messages SET tokens = ? WHERE id = ?", {record, reply});
}

void ChatStore::rename(ChatId id, const QString& title) {
    database_.run("UPDATE chats SET title = ? WHERE id = ?", {title, id});
    emit listChanged();
}

void ChatStore::setPinned(ChatId id, bool pinned) {
    database_.run("UPDATE chats SET pinned = ? WHERE id = ?", {pinned, id});
    emit listChanged();
}

void ChatStore::setDeleted(ChatId id, bool deleted) {
    database_.run("UPDATE chats SET deleted = ? WHERE id = ?", {deleted, id});
    emit listChanged();
}

} // namespace parlor::app
