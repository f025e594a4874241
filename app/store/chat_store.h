#pragma once

#include "app/database/chat_database.h"
#include "app/settings/notes.h"
#include "app/store/chat_rows.h"
#include "app/store/chat_search.h"
#include "app/store/project_store.h"

#include <optional>

namespace parlor::app {

/// Every chat, as it is kept on the disk. A change that cannot be saved is held until it can, unless its function
/// returns a failure. What belongs to a temporary chat is taken and never written.
class ChatStore : public QObject, public Notes {
    Q_OBJECT

public:
    using TokenRecords = QHash<MessageId, QByteArray>;

    explicit ChatStore(const QString& file);
    ~ChatStore() override;

    const ChatDatabase& database() const { return database_; }
    /// Usually empty.
    QString openingProblem() const { return openingProblem_; }
    /// Tries once more to save, and returns whether quitting would lose any text or undo a deletion.
    bool wouldLoseText();

    ProjectStore& projects() { return projects_; }

    /// Those of a project, or those of none.
    QList<ChatEntry> list(ProjectId project = 0) { return listChats(database_, project); }
    QList<ChatEntry> listArchive() { return listArchivedChats(database_); }
    ChatSearch startSearch(const QString& text) { return {database_, text}; }
    QList<ChatEntry> search(const QString& text) { return startSearch(text).next(INT_MAX); }
    QList<ChatId> allChats();
    bool has(ChatId id) { return database_.run("SELECT 1 FROM chats WHERE id = ? AND NOT deleted", {id}).next(); }
    std::optional<ChatEntry> entryOf(ChatId id) { return findChat(database_, id); }
    QString titleOf(ChatId id) { return entryOf(id).value_or(ChatEntry()).title; }
    std::optional<Conversation> load(ChatId id) { return readChat(database_, id); }
    /// The chat that has not begun, which has only its unsent message.
    Conversation loadNew();

    /// Adds messages, each the child of the one before, and makes the last the leaf. A chat without an id is created.
    /// Returns once they are on the disk, or false with nothing changed.
    bool append(Conversation& chat, MessageId parent, QList<ChatMessage> messages);
    /// Stores whole chats, all or none. One whose uid is known gains only the messages that it lacks. The list is not
    /// told until announce().
    QList<Brought> bring(const QList<Conversation>& chats);
    void announce() { emit listChanged(); }
    /// For the chat that has not begun.
    void bringUnsent(const ChatMessage& unsent);
    /// Stores a whole chat as a new one. Returns 0 on failure.
    ChatId addCopy(Conversation chat);
    /// Gives a chat the messages of `after`, and some of them other records. What goes is erased as the store closes.
    /// Returns false with nothing changed.
    bool replaceMessages(const Conversation& before, const Conversation& after, const TokenRecords& records);
    /// Its model, its values, its tools, its template's time and its leaf.
    void save(const Conversation& chat);
    /// Its state, its details and its parts.
    void save(ChatId chat, const ChatMessage& message);

    /// A reply's TokenRecord. It is large, so it is read only when it is wanted.
    QByteArray tokensOf(MessageId reply);
    void saveTokens(MessageId reply, const QByteArray& record);
    void forgetTemporaryTokens() { temporaryTokens_.clear(); }

    /// The text of an unsent message changes with each key, so it is kept apart from its files, and is cheap to erase.
    void saveUnsentText(ChatId chat, const QString& text);
    void saveUnsentFiles(ChatId chat, ChatMessage unsent);
    void saveEdit(ChatId chat, const ChatMessage& message);
    /// These two are for what the user has taken back without sending it. Its traces go within a second.
    void eraseOldTexts();
    void eraseOldAttachments();

    QString note(const QString& name) override;
    void setNote(const QString& name, const QString& text) override;
    void adoptNotes(const QMap<QString, QString>& notes, QObject& caller, std::function<void()> whenSaved) override;

    void rename(ChatId id, const QString& title);
    void setProject(const QList<ChatId>& ids, ProjectId project);
    void setPinned(const QList<ChatId>& ids, bool pinned);
    /// A new message brings its chat out of the archive.
    void setArchived(const QList<ChatId>& ids, bool archived);
    /// A deleted chat can come back until the store closes.
    void setDeleted(const QList<ChatId>& ids, bool deleted);

signals:
    void listChanged();
    void unsentBrought();
    /// An import has added messages to a chat that was here before.
    void grown(parlor::app::ChatId chat);

private:
    /// No stored message comes near it.
    static constexpr MessageId beforeTemporaryMessages = MessageId{1} << 50;

    void keepFor(ChatId chat, const QString& subject, const std::function<void()>& work);
    void setForEach(const QList<ChatId>& ids, const QString& kind, const QString& assignment, const QVariant& value);
    void keepNote(const QString& name, ChatId chat, const std::optional<QString>& text);

    ChatDatabase database_;
    ProjectStore projects_{database_};
    QString openingProblem_;
    QTimer erasureTimer_;
    bool hasRemovedFiles_ = false; ///< Since it last fired.
    MessageId lastTemporaryMessage_ = beforeTemporaryMessages;
    TokenRecords temporaryTokens_;
};

} // namespace parlor::app
