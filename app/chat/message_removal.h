#pragma once

#include "app/store/chat_store.h"

#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

class Chat;

/// Deletes messages of the chat in view. That can be undone until the chat goes on or is left.
class MessageRemoval : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Owned by Chat")

    /// What undo() would bring back, such as "Deleted 2 messages"; empty if nothing.
    Q_PROPERTY(QString lastDeed READ lastDeed NOTIFY changed)

public:
    MessageRemoval(Chat& chat, ChatStore& store);

    /// With what Conversation::without() takes along. Nothing is deleted while the chat is being answered.
    Q_INVOKABLE void remove(int row);
    Q_INVOKABLE void undo();
    /// Gives up every undo.
    Q_INVOKABLE void settle();

    QString lastDeed() const;

signals:
    void changed();
    /// No message would be left, so the chat itself should go.
    void emptying(parlor::app::ChatId chat);

private:
    struct Earlier {
        Conversation chat;
        ChatStore::TokenRecords records;
        std::size_t deleted = 0;
    };

    bool replace(const Conversation& before, const Conversation& after, const ChatStore::TokenRecords& records);

    Chat& chat_;
    ChatStore& store_;
    QList<Earlier> earlier_;
};

} // namespace parlor::app
