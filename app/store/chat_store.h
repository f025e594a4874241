#pragma once

#include "app/database/chat_database.h"
#include "app/settings/notes.h"
#include "app/store/chat_search.h"
#include "app/store/project_store.h"

#include <optional>

namespace parlor::app {

/// Every chat, as it is kept on the disk. A change that cannot be saved is held until it can, unless its function
/// returns a failure.
class ChatStore : public QObject, public Notes {
    Q_OBJECT

public:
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
    QList<ChatEntry> search(const QString& text) { return searchChats(database_, text); }
    bool has(ChatId id) { return database_.run("SELECT 1 FROM chats WHERE id = ? AND NOT deleted", {id}).next(); }
    std::optional<Conversation> load(ChatId id);
    /// The chat that has not begun, which has only its unsent message.
    Conversation loadNew();

    /// Adds messages, each the child of the one before, and makes the last the leaf. A chat without an id is created.
    /// Returns once they are on the disk, or false with nothing changed.
    bool append(Conversation& chat, MessageId parent, QList<ChatMessage> messages);
    /// Stores a whole chat under new ids. Returns 0 on failure.
    ChatId addCopy(const Conversation& chat);
    /// Its model, its values, its template's time and its leaf.
    void save(const Conversation& chat);
    /// Its state, its details and its parts.
    void save(ChatId chat, const ChatMessage& message);

    /// A reply's TokenRecord. It is large, so it is read only when it is wanted.
    QByteArray tokensOf(MessageId reply);
    void saveTokens(MessageId reply, const QByteArray& record);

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
    void setProject(ChatId id, ProjectId project);
    void setPinned(ChatId id, bool pinned);
    /// A deleted chat can come back until the store closes.
    void setDeleted(ChatId id, bool deleted);

signals:
    void listChanged();

private:
    ChatId insert(const Conversation& chat);
    MessageId insert(ChatId chat, ChatMessage message);
    ChatMessage unsentOf(ChatId chat);
    void keepNote(const QString& name, ChatId chat, const std::optional<QString>& text);

    ChatDatabase database_;
    ProjectStore projects_{database_};
    QString openingProblem_;
    QTimer erasureTimer_;
    bool hasRemovedFiles_ = false; ///< Since it last fired.
};

} // namespace parlor::app
