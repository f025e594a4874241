#pragma once

#include "app/conversation/chat_database.h"
#include "app/conversation/chat_search.h"

#include <optional>

namespace parlor::app {

/// Every chat, as it is kept on the disk.
class ChatStore : public QObject {
    Q_OBJECT

public:
    explicit ChatStore(const QString& file) : database_(file) {}
    ~ChatStore() override;

    const ChatDatabase& database() const { return database_; }

    QList<ChatEntry> list() { return listChats(database_); }
    QList<ChatEntry> search(const QString& text) { return searchChats(database_, text); }
    std::optional<Conversation> load(ChatId id);

    /// Adds messages, each the child of the one before, and makes the last the leaf. A chat without an id is created.
    /// Returns false, with nothing changed, if they could not be saved.
    bool append(Conversation& chat, MessageId parent, QList<ChatMessage> messages);
    /// Stores a whole chat under new ids. Returns 0 on failure.
    ChatId addCopy(const Conversation& chat);
    /// All but its title, its messages and its attachments.
    void save(const Conversation& chat);
    void save(const ChatMessage& reply);
    void saveAttachments(ChatId chat, const ChatMessage& message);

    /// A reply's TokenRecord. It is large, so it is read only when it is wanted.
    QByteArray tokensOf(MessageId reply);
    void saveTokens(MessageId reply, const QByteArray& record);

    /// Chat 0 is the one that has not begun.
    Attachments draftAttachments(ChatId chat);
    void saveDraftAttachments(ChatId chat, const Attachments& attachments);

    void rename(ChatId id, const QString& title);
    void setPinned(ChatId id, bool pinned);
    /// A deleted chat can come back until the store closes.
    void setDeleted(ChatId id, bool deleted);

signals:
    void listChanged();

private:
    ChatId insert(const Conversation& chat);
    MessageId insert(ChatId chat, const ChatMessage& message);
    void insert(ChatId chat, MessageId message, const Attachments& attachments);

    ChatDatabase database_;
};

} // namespace parlor::app
