#pragma once

#include "app/store/chat_store.h"

#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

class Chat;

/// Archives, moves and deletes chats. Each deed can be undone until Parlor quits, the latest first.
class Tidying : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Owned by ChatList")

    /// Such as "Archived 3 chats". Empty if there is none, or it has been dismissed.
    Q_PROPERTY(QString lastDeed MEMBER lastDeed_ NOTIFY changed)

public:
    Tidying(ChatStore& store, Chat& chat) : store_(store), chat_(chat) {}

    void setArchived(QList<ChatEntry> chats, bool archived);
    /// 0 takes them out of any.
    void moveToProject(QList<ChatEntry> chats, ProjectId project);
    void remove(const QList<ChatEntry>& chats);
    Q_INVOKABLE void undo();

signals:
    void changed();

private:
    struct Deed {
        QString text;
        std::function<void()> undo;
    };

    void note(Deed deed);

    ChatStore& store_;
    Chat& chat_;
    QList<Deed> deeds_;
    QString lastDeed_;
};

} // namespace parlor::app
