#pragma once

#include "app/message/conversation.h"

#include <QDateTime>

namespace parlor::app {

class ChatDatabase;

/// A chat in the sidebar, or a message that a search found in one.
struct ChatEntry {
    ChatId chat = 0;
    QString title;
    bool pinned = false;
    QDateTime updated;
    MessageId message = 0;
    QString excerpt = {};
};

/// Pinned chats first, and then the latest. Given a project, only its own; given 0, those that are in none.
QList<ChatEntry> listChats(ChatDatabase& database, std::optional<ProjectId> project = {});

/// The titles and the latest messages that hold every word of `text`, which has no operators.
QList<ChatEntry> searchChats(ChatDatabase& database, const QString& text);

} // namespace parlor::app
