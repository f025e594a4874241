#pragma once

#include "app/documents/attachment.h"

#include <QHash>
#include <QJsonObject>
#include <QList>

#include <optional>

namespace parlor::app {

/// Both are never used again, and 0 is none.
using ChatId = qint64;
using MessageId = qint64;

/// How far a reply has come. What a person wrote is Written.
enum class ReplyState { Written, Waiting, Streaming, Complete, Limit, Stopped, Failed, Interrupted };

/// As the database and exported files spell it.
QString nameOf(ReplyState state);
ReplyState replyStateNamed(const QString& name);

struct ReplyDetails {
    QString model = {};
    int tokens = 0;
    double tokensPerSecond = 0;
    double firstTokenSeconds = 0;
    double thinkingSeconds = 0;
    int limit = 0;
    /// The first row of the branch that the model still saw whole; 0 if it forgot nothing, and -1 if unknown.
    int firstRemembered = -1;
    QString notices = {};
    QString error = {};

    QJsonObject toJson() const;
    static ReplyDetails fromJson(const QJsonObject& json);
};

struct ChatMessage {
    MessageId id = 0;
    MessageId parent = 0;
    bool fromUser = false;
    QString text = {};
    QString thinking = {};
    ReplyState state = ReplyState::Written;
    ReplyDetails details = {};
    Attachments attachments = {};     ///< A reply's are the excerpts that it was given.
    std::optional<QString> edit = {}; ///< A new version that the user has begun.

    /// From 1, for a reply to one part of a document. The parts' replies follow each other.
    int part() const { return fromUser || attachments.isEmpty() ? 0 : attachments.first().part; }
    bool hasNextPart() const { return part() > 0 && attachments.first().next > 0; }
    qsizetype length() const { return thinking.size() + text.size(); }
    bool isPending() const { return state == ReplyState::Waiting || state == ReplyState::Streaming; }
    bool isUnfinished() const { return !isPending() && state != ReplyState::Written && state != ReplyState::Complete; }
};

/// A chat and the tree of its messages. An edit or another reply is a sibling of the message that it stands in for.
class Conversation {
public:
    ChatId id = 0;
    QString title;
    QString model;           ///< A path.
    QJsonObject values;      ///< As Settings::chatValues().
    qint64 templateTime = 0; ///< What its template last took as now, in seconds since 1970.
    QString draft;
    Attachments draftAttachments;
    MessageId leaf = 0; ///< The end of the branch in view.

    /// Moves it to now, unless it is from today and the past hour: a template that prints the time would otherwise
    /// have the whole chat read for every reply.
    void renewTemplateTime();

    /// After its parent, and after its older siblings.
    void add(const ChatMessage& message);
    bool contains(MessageId message) const { return messages_.contains(message); }
    ChatMessage& at(MessageId message) { return messages_.at(message); }
    const std::map<MessageId, ChatMessage>& messages() const { return messages_; }

    QList<MessageId> childrenOf(MessageId parent) const { return children_.value(parent); }
    MessageId newestLeafUnder(MessageId message) const;
    /// From the first message to `last`.
    QList<ChatMessage> branch(MessageId last) const;

private:
    std::map<MessageId, ChatMessage> messages_;
    QHash<MessageId, QList<MessageId>> children_;
};

/// One line from the start of a message.
QString titleFrom(const QString& text);

} // namespace parlor::app
