#pragma once

#include "app/message/part.h"

#include <QJsonObject>

#include <optional>

namespace parlor::app {

/// An id is never used again, and 0 is none.
using MessageId = qint64;

enum class MessageRole { User, Assistant };

/// How far a reply has come. What a person wrote is Written.
enum class ReplyState { Written, Waiting, Streaming, Complete, Limit, Stopped, Failed, Interrupted };

/// As the database, exported files, QML and chat templates spell them.
QString nameOf(MessageRole role);
QString nameOf(ReplyState state);
std::optional<MessageRole> roleNamed(const QString& name);
ReplyState replyStateNamed(const QString& name);

struct ReplyDetails {
    QString model = {};
    int tokens = 0;
    double tokensPerSecond = 0;
    double firstTokenSeconds = 0;
    double thinkingSeconds = 0;
    int limit = 0;
    bool looped = false; ///< It was ended before its limit, for repeating itself.
    /// The first row of the branch that the model still saw whole; 0 if it forgot nothing, and -1 if unknown.
    int firstRemembered = -1;
    QString notices = {};
    QString error = {};

    QJsonObject toJson() const;
    static ReplyDetails fromJson(const QJsonObject& json);
};

/// A role and a list of parts. The documents of a reply are the excerpts that the model was given for it.
struct ChatMessage {
    MessageId id = 0;
    MessageId parent = 0;
    MessageRole role = MessageRole::Assistant;
    Parts parts = {};
    ReplyState state = ReplyState::Written;
    ReplyDetails details = {};
    std::optional<QString> edit = {}; ///< The text of a new version that the user has begun.
    qint64 created = 0;               ///< In milliseconds since 1970; 0 until it is stored.

    bool isFromUser() const { return role == MessageRole::User; }
    bool isPending() const { return state == ReplyState::Waiting || state == ReplyState::Streaming; }
    bool isUnfinished() const { return !isPending() && state != ReplyState::Written && state != ReplyState::Complete; }
    /// Whether it has nothing but white space.
    bool isBlank() const;

    QString text() const { return textIn(parts); }
    QString thinking() const { return thinkingIn(parts); }
    Attachments attachments() const { return attachmentsIn(parts); }
    QList<ToolUse> calls() const { return callsIn(parts); }
    /// Null unless a call is yet to end; else the first of those.
    ToolUse* openCall();
    bool hasOpenCall() const;
    /// All but the words of its last round, which is all that a TokenRecord covers.
    Parts settledParts() const;
    /// The characters of those words.
    qsizetype length() const;

    /// These two keep the parts of every other kind.
    void setText(const QString& text);
    void setAttachments(const Attachments& attachments);

    /// A document that is read "part by part" gets a reply for each instalment of it. This counts them from 1, and is 0
    /// for any other message.
    int instalment() const;
    bool hasNextInstalment() const { return instalment() > 0 && attachments().constFirst().next > 0; }
};

} // namespace parlor::app
