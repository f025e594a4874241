#include "app/store/chat_store.h"

#include "app/database/erasure.h"
#include "app/database/search_words.h"
#include "app/settings/setting_names.h"
#include "app/storage/json_text.h"

namespace parlor::app {
namespace {

/// Starts the subject of each change that the user would miss: their words, or the deletion of some.
constexpr auto words = "words/";

QString subject(const QString& kind, qint64 id) {
    return kind + u'/' + QString::number(id);
}

std::optional<QString> unlessEmpty(const QString& text) {
    return text.isEmpty() ? std::nullopt : std::optional(text);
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

QList<ChatId> ChatStore::allChats() {
    QList<ChatId> ids;
    for (QSqlQuery row = database_.run("SELECT id FROM chats WHERE NOT deleted ORDER BY id"); row.next();)
        ids << row.value(0).toLongLong();
    return ids;
}

Conversation ChatStore::loadNew() {
    Conversation chat;
    chat.unsent = readUnsent(database_, 0);
    return chat;
}

bool ChatStore::append(Conversation& chat, MessageId parent, QList<ChatMessage> messages) {
    const qint64 now = QDateTime::currentMSecsSinceEpoch();
    ChatId id = chat.id;
    const auto link = [&](const auto& idFor) {
        for (ChatMessage& message : messages) {
            message.parent = parent;
            message.created = now;
            message.id = 0;
            parent = message.id = idFor(message);
        }
    };
    const auto insert = [&] {
        if (id == 0)
            id = insertChat(database_, chat);
        link([&](const ChatMessage& message) { return insertMessage(database_, id, message); });
        database_.run("UPDATE chats SET leaf = ?, updated = ?, archived = 0 WHERE id = ?", {parent, now, id});
    };
    stampAsNew(chat);
    if (chat.isTemporary())
        link([this](const ChatMessage&) { return ++lastTemporaryMessage_; });
    else if (!database_.transact(words, insert))
        return false;
    chat.id = id;
    chat.leaf = parent;
    chat.updated = now;
    for (const ChatMessage& message : messages)
        chat.add(message);
    emit listChanged();
    return true;
}

QList<Brought> ChatStore::bring(const QList<Conversation>& chats) {
    QList<Brought> brought;
    const bool saved = database_.transact(words, [&] {
        QList<ChatId> ids;
        for (const Conversation& chat : chats)
            ids << brought.emplace_back(mergeChat(database_, chat)).chat;
        indexParts(database_, ids);
    });
    if (!saved)
        return {};
    for (const Brought& each : std::as_const(brought))
        if (!each.isNew && each.messages > 0)
            emit grown(each.chat);
    return brought;
}

void ChatStore::bringUnsent(const ChatMessage& unsent) {
    saveUnsentText(0, unsent.text());
    saveUnsentFiles(0, unsent);
    emit unsentBrought();
}

ChatId ChatStore::addCopy(Conversation chat) {
    chat.uid.clear();
    const ChatId id = bring({chat}).value(0).chat;
    emit listChanged();
    return id;
}

bool ChatStore::replaceMessages(const Conversation& before, const Conversation& after, const TokenRecords& records) {
    if (after.isTemporary()) {
        temporaryTokens_.insert(records);
        return true;
    }
    return database_.transact(words, [&] {
        rewriteTree(database_, before, after);
        for (const auto& [reply, record] : records.asKeyValueRange())
            database_.run("UPDATE messages SET tokens = ? WHERE id = ?", {record, reply});
        database_.run(noteErasureDue);
    });
}

void ChatStore::saveUnsentText(ChatId chat, const QString& text) {
    keepNote(unsentNote(chat), chat, unlessEmpty(text));
}

void ChatStore::saveUnsentFiles(ChatId chat, ChatMessage unsent) {
    unsent.setText({});
    keepFor(chat, words + subject("unsent files", chat), [&] { replaceUnsentParts(database_, chat, unsent.parts); });
}

void ChatStore::saveEdit(ChatId chat, const ChatMessage& message) {
    keepNote(editNoteOf(message.id), chat, message.edit);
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
    keepFor(chat, words + name, [&] {
        if (text)
            database_.run("REPLACE INTO notes VALUES (?, nullif(?, 0), ifnull(?, ''))", {name, chat, *text});
        else
            database_.run("DELETE FROM notes WHERE name = ?", {name});
    });
}

void ChatStore::keepFor(ChatId chat, const QString& subject, const std::function<void()>& work) {
    if (!isTemporaryChat(chat))
        database_.keep(subject, work);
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
    if (chat.id > 0)
        database_.keep(subject("chat", chat.id),
                       "UPDATE chats SET model = ?, settings = ?, template_time = ?, tools = ?, leaf = ? WHERE id = ?",
                       {chat.model, textOf(chat.values), chat.templateTime, textOf(chat.tools), chat.leaf, chat.id});
}

void ChatStore::save(ChatId chat, const ChatMessage& message) {
    keepFor(chat, words + subject("message", message.id), [&] {
        database_.run("UPDATE messages SET state = ?, details = ? WHERE id = ?",
                      {nameOf(message.state), textOf(message.details.toJson()), message.id});
        const int rows = writeParts(database_, chat, message);
        removeParts(database_, chat, message.id, rows);
    });
}

QByteArray ChatStore::tokensOf(MessageId reply) {
    if (reply > beforeTemporaryMessages)
        return temporaryTokens_.value(reply);
    QSqlQuery row = database_.run("SELECT tokens FROM messages WHERE id = ?", {reply});
    return row.next() ? row.value(0).toByteArray() : QByteArray();
}

void ChatStore::saveTokens(MessageId reply, const QByteArray& record) {
    if (reply > beforeTemporaryMessages)
        temporaryTokens_[reply] = record;
    else
        database_.keep(subject("tokens", reply), "UPDATE messages SET tokens = ? WHERE id = ?", {record, reply});
}

void ChatStore::rename(ChatId id, const QString& title) {
    keepFor(id, words + subject("title", id), [&] {
        database_.run("UPDATE chats SET title = ?, title_words = ? WHERE id = ?", {title, searchWordsOf(title), id});
    });
    emit listChanged();
}

void ChatStore::setProject(const QList<ChatId>& ids, ProjectId project) {
    setForEach(ids, "project", "project = (SELECT id FROM projects WHERE id = ?)", project);
}

void ChatStore::setPinned(const QList<ChatId>& ids, bool pinned) {
    setForEach(ids, "pin", "pinned = ?", pinned);
}

void ChatStore::setArchived(const QList<ChatId>& ids, bool archived) {
    setForEach(ids, "archive", "archived = ?", archived);
}

void ChatStore::setDeleted(const QList<ChatId>& ids, bool deleted) {
    setForEach(ids, words + QString("deletion"), "deleted = ?", deleted);
}

void ChatStore::setForEach(const QList<ChatId>& ids, const QString& kind, const QString& assignment,
                           const QVariant& value) {
    const QString list = sqlListOf(ids);
    database_.keep(kind + list, "UPDATE chats SET " + assignment + " WHERE id IN " + list, {value});
    emit listChanged();
}

} // namespace parlor::app
