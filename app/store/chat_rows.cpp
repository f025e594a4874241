#include "app/store/chat_rows.h"

#include "app/database/chat_database.h"
#include "app/database/search_words.h"
#include "app/settings/setting_names.h"
#include "app/storage/json_text.h"

#include <QUuid>

namespace parlor::app {
namespace {

/// Finds the stored message that an imported one stands for. Each is given out once, since two versions of a reply may
/// say the same.
class KnownMessages {
public:
    explicit KnownMessages(const Conversation& chat) {
        for (const auto& [id, message] : chat.messages())
            ids_[keyOf(message)] << id;
    }

    /// 0 if there is none.
    MessageId take(const ChatMessage& message) {
        const auto found = ids_.find(keyOf(message));
        return found == ids_.end() || found->second.isEmpty() ? 0 : found->second.takeFirst();
    }

private:
    using Key = std::tuple<MessageId, MessageRole, QString>;

    static Key keyOf(const ChatMessage& message) { return {message.parent, message.role, message.text()}; }

    std::map<Key, QList<MessageId>> ids_;
};

/// The time and the role of each.
QList<std::pair<qint64, QString>> deletedMessagesOf(ChatDatabase& database, ChatId chat) {
    QList<std::pair<qint64, QString>> deleted;
    for (QSqlQuery row = database.run("SELECT created, role FROM deleted_messages WHERE chat = ?", {chat}); row.next();)
        deleted.emplace_back(row.value(0).toLongLong(), row.value(1).toString());
    return deleted;
}

qsizetype missingFilesOf(const ChatMessage& message) {
    return std::ranges::count(message.attachments(), missingFileText, &Attachment::text);
}

void rewriteParts(ChatDatabase& database, ChatId chat, const ChatMessage& message) {
    removeParts(database, chat, message.id, 0);
    writeParts(database, chat, message);
}

void insertUnsent(ChatDatabase& database, ChatId chat, const ChatMessage& unsent) {
    if (!unsent.attachments().isEmpty())
        replaceUnsentParts(database, chat, partsOf(unsent.attachments(), {}, {}));
    if (!unsent.text().isEmpty())
        database.run("INSERT INTO notes VALUES (?, ?, ?)", {unsentNote(chat), chat, unsent.text()});
}

} // namespace

std::optional<Conversation> readChat(ChatDatabase& database, ChatId id) {
    QSqlQuery row = database.run("SELECT title, model, settings, template_time, leaf, project, uid, created, updated, "
                                 "pinned, archived, tools FROM chats WHERE id = ? AND NOT deleted",
                                 {id});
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
    chat.uid = row.value(6).toString();
    chat.created = row.value(7).toLongLong();
    chat.updated = row.value(8).toLongLong();
    chat.pinned = row.value(9).toBool();
    chat.archived = row.value(10).toBool();
    chat.tools = listFrom(row.value(11).toString());

    const QHash<MessageId, Parts> parts = readParts(database, id);
    chat.unsent = readUnsent(database, id);
    row = database.run("SELECT id, parent, role, state, details, notes.text, created FROM messages "
                       "LEFT JOIN notes ON name = 'edit/' || id WHERE messages.chat = ? ORDER BY id",
                       {id});
    while (row.next())
        chat.add({.id = row.value(0).toLongLong(),
                  .parent = row.value(1).toLongLong(),
                  .role = roleNamed(row.value(2).toString()).value_or(MessageRole::Assistant),
                  .parts = parts.value(row.value(0).toLongLong()),
                  .state = replyStateNamed(row.value(3).toString()),
                  .details = ReplyDetails::fromJson(objectFrom(row.value(4).toString())),
                  .edit = row.isNull(5) ? std::nullopt : std::optional(row.value(5).toString()),
                  .created = row.value(6).toLongLong()});
    return chat;
}

ChatMessage readUnsent(ChatDatabase& database, ChatId chat) {
    ChatMessage unsent{.role = MessageRole::User, .parts = readUnsentParts(database, chat)};
    if (QSqlQuery row = database.run("SELECT text FROM notes WHERE name = ?", {unsentNote(chat)}); row.next())
        unsent.setText(row.value(0).toString());
    return unsent;
}

QString editNoteOf(MessageId message) {
    return QString("edit/%1").arg(message);
}

void stampAsNew(Conversation& chat) {
    if (chat.uid.isEmpty())
        chat.uid = QUuid::createUuid().toString(QUuid::Id128);
    if (chat.updated == 0)
        chat.updated = chat.created != 0 ? chat.created : QDateTime::currentMSecsSinceEpoch();
    if (chat.created == 0)
        chat.created = chat.updated;
}

ChatId insertChat(ChatDatabase& database, const Conversation& chat) {
    return database
        .run("INSERT INTO chats (uid, title, title_words, created, updated, pinned, archived, model, settings, "
             "template_time, tools, project) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, (SELECT id FROM projects WHERE "
             "id = ?))",
             {chat.uid, chat.title, searchWordsOf(chat.title), chat.created, chat.updated, chat.pinned, chat.archived,
              chat.model, textOf(chat.values), chat.templateTime, textOf(chat.tools), chat.project})
        .lastInsertId()
        .toLongLong();
}

MessageId insertMessage(ChatDatabase& database, ChatId chat, ChatMessage message, Indexing indexing) {
    message.id = database
                     .run("INSERT INTO messages (id, chat, parent, created, role, state, details) "
                          "VALUES (nullif(?, 0), ?, nullif(?, 0), ?, ?, ?, ?)",
                          {message.id, chat, message.parent, message.created, nameOf(message.role),
                           nameOf(message.state), textOf(message.details.toJson())})
                     .lastInsertId()
                     .toLongLong();
    writeParts(database, chat, message, indexing);
    if (message.edit)
        database.run("REPLACE INTO notes VALUES (?, ?, ifnull(?, ''))", {editNoteOf(message.id), chat, *message.edit});
    return message.id;
}

Brought mergeChat(ChatDatabase& database, Conversation chat) {
    stampAsNew(chat);
    QSqlQuery row = database.run("SELECT id FROM chats WHERE uid = ? AND NOT deleted", {chat.uid});
    const Conversation stored = readChat(database, row.next() ? row.value(0).toLongLong() : 0).value_or(Conversation());
    row.finish();
    Brought brought{.chat = stored.id != 0 ? stored.id : insertChat(database, chat), .isNew = stored.id == 0};
    if (brought.isNew) {
        insertUnsent(database, brought.chat, chat.unsent);
        // Its deletion may yet be undone.
        database.run("UPDATE chats SET uid = lower(hex(randomblob(16))) WHERE uid = ? AND deleted", {chat.uid});
    }

    KnownMessages known(stored);
    auto deleted = deletedMessagesOf(database, stored.id);
    QHash<MessageId, MessageId> ids;
    for (auto [oldId, message] : chat.messages()) {
        message.parent = ids.value(message.parent);
        message.id = known.take(message);
        if (message.created == 0)
            message.created = brought.isNew ? chat.created : stored.created;
        if (message.id == 0 && deleted.removeOne(std::pair(message.created, nameOf(message.role)))) {
            message.id = message.parent;
        } else if (message.id == 0) {
            message.id = insertMessage(database, brought.chat, message, Indexing::Later);
            ++brought.messages;
        } else if (missingFilesOf(message) < missingFilesOf(stored.messages().at(message.id))) {
            rewriteParts(database, brought.chat, message);
            ++brought.messages;
        }
        ids.insert(oldId, message.id);
    }
    // A chat that has since gone on here stays on its own branch.
    if (brought.messages > 0 && chat.updated >= stored.updated)
        database.run("UPDATE chats SET leaf = ?, updated = ? WHERE id = ?",
                     {ids.value(chat.leaf), chat.updated, brought.chat});
    return brought;
}

void rewriteTree(ChatDatabase& database, const Conversation& before, const Conversation& after) {
    for (const auto& [id, message] : before.messages()) {
        if (after.contains(id))
            continue;
        removeParts(database, after.id, id, 0);
        database.run("DELETE FROM notes WHERE name = ?", {editNoteOf(id)});
        database.run("INSERT INTO deleted_messages SELECT id, chat, created, role FROM messages WHERE id = ?", {id});
        database.run("DELETE FROM messages WHERE id = ?", {id});
    }
    for (const auto& [id, message] : after.messages()) {
        const auto old = before.messages().find(id);
        if (old == before.messages().end()) {
            insertMessage(database, after.id, message);
            database.run("DELETE FROM deleted_messages WHERE id = ?", {id});
            continue;
        }
        if (old->second.parts != message.parts)
            rewriteParts(database, after.id, message);
        if (old->second.parent != message.parent ||
            old->second.details.firstRemembered != message.details.firstRemembered)
            database.run("UPDATE messages SET parent = nullif(?, 0), details = ? WHERE id = ?",
                         {message.parent, textOf(message.details.toJson()), id});
    }
    database.run("UPDATE chats SET leaf = ? WHERE id = ?", {after.leaf, after.id});
}

} // namespace parlor::app
