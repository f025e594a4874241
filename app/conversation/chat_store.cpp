#include "app/conversation/chat_store.h"

#include <QJsonDocument>

namespace parlor::app {
namespace {

constexpr int mostResults = 100;

QString toText(const QJsonObject& json) {
    return QString::fromUtf8(QJsonDocument(json).toJson(QJsonDocument::Compact));
}

QJsonObject toObject(const QVariant& text) {
    return QJsonDocument::fromJson(text.toByteArray()).object();
}

qint64 now() {
    return QDateTime::currentMSecsSinceEpoch();
}

ChatEntry entryAt(const QSqlQuery& row) {
    return {row.value(0).toLongLong(), row.value(1).toString(), row.value(2).toBool(),
            QDateTime::fromMSecsSinceEpoch(row.value(3).toLongLong())};
}

QString excerptOf(const QString& text, const QString& word) {
    constexpr qsizetype lead = 20;
    const qsizetype found = text.indexOf(word, 0, Qt::CaseInsensitive);
    if (found <= lead)
        return text.left(160).simplified();
    const qsizetype space = text.indexOf(u' ', found - lead);
    const qsizetype start = space >= 0 && space < found ? space : found - lead / 2;
    return u'…' + text.mid(text[start].isLowSurrogate() ? start + 1 : start, 160).simplified();
}

} // namespace

ChatStore::~ChatStore() {
    database_.run("DELETE FROM chats WHERE deleted");
}

QList<ChatEntry> ChatStore::list() {
    QList<ChatEntry> entries;
    QSqlQuery rows = database_.run(
        "SELECT id, title, pinned, updated FROM chats WHERE NOT deleted ORDER BY pinned DESC, updated DESC, id DESC");
    while (rows.next())
        entries << entryAt(rows);
    return entries;
}

QList<ChatEntry> ChatStore::search(const QString& text) {
    const QStringList words = text.simplified().split(u' ', Qt::SkipEmptyParts).mid(0, 50);
    if (words.isEmpty())
        return {};
    // The index knows no word under three characters, so the text itself is scanned for those.
    QStringList phrases;
    QString scans;
    QVariantList values;
    for (QString word : words) {
        if (word.toUcs4().size() >= 3) {
            phrases << u'"' + word.replace("\"", "\"\"") + u'"';
        } else {
            scans += " AND m.content LIKE ? ESCAPE '!'";
            values << QString(u'%' + word.replace("!", "!!").replace("%", "!%").replace("_", "!_") + u'%');
        }
    }
    const bool usesIndex = !phrases.isEmpty();
    if (usesIndex)
        values.prepend(phrases.join(u' '));
    QSqlQuery rows = database_.run(
        QString(
            "SELECT c.id, c.title, c.pinned, c.updated, m.id, m.content FROM %1 CROSS JOIN chats c ON c.id = m.chat "
            "WHERE NOT c.deleted %2 ORDER BY %3 DESC LIMIT %4")
            .arg(usesIndex ? "search(?) s CROSS JOIN messages m ON m.id = s.rowid" : "messages m", scans,
                 usesIndex ? "s.rowid" : "m.id", QString::number(mostResults)),
        values);
    QList<ChatEntry> found;
    QSet<ChatId> chats;
    while (rows.next()) {
        ChatEntry& entry = found.emplace_back(entryAt(rows));
        entry.message = rows.value(4).toLongLong();
        entry.excerpt = excerptOf(rows.value(5).toString(), words.first());
        chats << entry.chat;
    }

    QList<ChatEntry> titled = list();
    titled.removeIf([&](const ChatEntry& entry) {
        const auto isInTitle = [&](const QString& word) { return entry.title.contains(word, Qt::CaseInsensitive); };
        return chats.contains(entry.chat) || !std::ranges::all_of(words, isInTitle);
    });
    return titled.mid(0, mostResults) + found;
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
    return database_
        .run("INSERT INTO messages (chat, parent, created, role, state, details, content, thinking) "
             "VALUES (?, nullif(?, 0), ?, ?, ?, ?, ?, ?)",
             {chat, message.parent, now(), message.fromUser ? "user" : "assistant", nameOf(message.state),
              toText(message.details.toJson()), message.text, message.thinking})
        .lastInsertId()
        .toLongLong();
}

void ChatStore::save(const Conversation& chat) {
    database_.run("UPDATE chats SET model = ?, settings = ?, draft = ?, leaf = ? WHERE id = ?",
                  {chat.model, toText(chat.values), chat.draft, chat.leaf, chat.id});
}

void ChatStore::save(const ChatMessage& reply) {
    database_.run("UPDATE messages SET state = ?, details = ?, content = ?, thinking = ? WHERE id = ?",
                  {nameOf(reply.state), toText(reply.details.toJson()), reply.text, reply.thinking, reply.id});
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
