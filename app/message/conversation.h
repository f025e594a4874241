#pragma once

#include "app/message/chat_message.h"
#include "app/message/project.h"

#include <QHash>

#include <map>

namespace parlor::app {

/// An id is never used again, and 0 is the chat that has not begun.
using ChatId = qint64;

/// The one chat of which nothing is written to the disk. It has this id from its start.
inline constexpr ChatId temporaryChat = -2;

constexpr bool isTemporaryChat(ChatId id) {
    return id == temporaryChat;
}

/// A chat and the tree of its messages. An edit or another reply is a sibling of the message that it stands in for.
class Conversation {
public:
    ChatId id = 0;
    /// The same on every computer, so that importing the chat again finds it. One from another app has that app's name
    /// before it, as in "chatgpt/…".
    QString uid;
    QString title;
    qint64 created = 0; ///< This and the next are in milliseconds since 1970, and 0 until it is stored.
    qint64 updated = 0;
    bool pinned = false;
    bool archived = false;
    ProjectId project = 0;
    QString model;           ///< A path.
    QJsonObject values;      ///< Its system prompt and sampling values, as ChatValues::toJson() gives them.
    QStringList tools;       ///< The keys of those that the user has chosen, as in ChatTools. No file brings any.
    qint64 templateTime = 0; ///< What its template last took as now, in seconds since 1970.
    ChatMessage unsent{.role = MessageRole::User}; ///< What the composer holds.
    MessageId leaf = 0;                            ///< The end of the branch in view.

    bool isTemporary() const { return isTemporaryChat(id); }
    bool hasBegun() const { return !messages_.empty(); }

    /// Moves templateTime to now, unless it is from today and the past hour: a template that prints the time would
    /// otherwise have the whole chat read for every reply.
    void renewTemplateTime();

    /// Messages must be added after their parents and their older siblings.
    void add(const ChatMessage& message);
    bool contains(MessageId message) const { return messages_.contains(message); }
    ChatMessage& at(MessageId message) { return messages_.at(message); }
    const std::map<MessageId, ChatMessage>& messages() const { return messages_; }

    QList<MessageId> childrenOf(MessageId parent) const { return children_.value(parent); }
    MessageId newestLeafUnder(MessageId message) const;
    /// From the first message to `last`.
    QList<ChatMessage> branch(MessageId last) const;

    /// A version that has others beside it goes with all that follows it. Any other message leaves that in its place,
    /// except that the user's takes its replies along, and the passages that later ones had of its documents.
    Conversation without(MessageId message) const;
    /// With the leaf.
    void takeMessagesOf(const Conversation& other);

    /// What it is called until it gets a better title.
    QString firstLine() const;

private:
    std::map<MessageId, ChatMessage> messages_;
    QHash<MessageId, QList<MessageId>> children_;
};

/// One line from the start of a message.
QString titleFrom(const QString& text);
/// Or from the name of its first file, if it has no text.
QString titleFrom(const ChatMessage& message);

} // namespace parlor::app
