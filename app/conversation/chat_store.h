#pragma once

#include "app/conversation/chat_database.h"
#include "app/conversation/conversation.h"

#include <QDateTime>

#include <optional>

namespace parlor::app {

/// A chat in the sidebar, or a message that a search found in one.
struct ChatEntry {
    ChatId chat = 0;
    QString title;
    bool pinned = false;
    QDateTime updated;
    MessageId message = 0;
    QString excerpt = {};
};

/// Every chat, as it is kept on the disk.
class ChatStore : public QObject {
    Q_OBJECT

public:
    explicit ChatStore(const QString& file) : database_(file) {}
    ~ChatStore() override;

    const ChatDatabase& database() const { return database_; }

    /// Pinned chats first, and then the latest.
    QList<ChatEntry> list();
    /// The titles and the latest messages that hold every word of `text`, which has no operators.
    QList<ChatEntry> search(const QString& text);
    std::optional<Conversation> load(ChatId id);

    /// Adds messages, each the child of the one before, and makes the last the leaf. A chat without an id is created.
    /// Returns false, with nothing changed, if they could not be saved.
    bool append(Conversation& chat, MessageId parent, QList<ChatMessage> messages);
    /// Stores a whole chat under new ids. Returns 0 on failure.
    ChatId addCopy(const Conversation& chat);
    /// All but its title and its messages.
    void save(const Conversation& chat);
    void save(const ChatMessage& reply);

    void rename(ChatId id, const QString& title);
    void setPinned(ChatId id, bool pinned);
    /// A deleted chat can come back until the store closes.
    void setDeleted(ChatId id, bool deleted);

signals:
    void listChanged();

private:
    ChatId insert(const Conversation& chat);
    MessageId insert(ChatId chat, const ChatMessage& message);

    ChatDatabase database_;
};

} // namespace parlor::app
