#pragma once

#include "app/message/conversation.h"

namespace parlor::app {

class HistoryReading;

/// A message of another app, or one step of a reply.
struct ForeignNode {
    QString id = {};
    QString parent = {};                  ///< Empty at the start of the chat.
    std::optional<MessageRole> role = {}; ///< None for one that only holds a place in the tree.
    qint64 created = 0;
    QStringList text = {}; ///< This and the next are paragraphs.
    QStringList thinking = {};
    Attachments attachments = {};
    ReplyState state = ReplyState::Complete;
    ReplyDetails details = {};

    /// For a text that may have thinking between tags, as apps kept it before they had a place for it.
    void addTagged(const QString& words, const QString& tag);
    /// Parlor has no part for a call, so it joins the thinking.
    void addToolCall(const QString& tool, const QJsonValue& arguments);
    /// A document or a program that the model wrote beside the chat.
    void addWork(const QString& title, const QString& language, const QString& content);
};

inline constexpr std::size_t mostForeignNodes = 300'000;

/// A chat as another app keeps it: any tree of nodes, in any order.
struct ForeignChat {
    QString app; ///< These two make its uid.
    QString id;
    /// Without its messages. A title or a date that it lacks is taken from them.
    Conversation chat = {};
    QStringList systemPrompts = {};
    QList<ForeignNode> nodes = {};
    QString current = {}; ///< A node of the branch in view. Without one, that is the branch of the latest message.

    /// Adds a node as the child of the last one.
    void append(ForeignNode node);
};

/// Brings it as a chat whose roles alternate along each branch. The steps of a reply are joined, once for each way
/// through them, and a question that got no reply before the next gets an empty one.
void bringForeignChat(ForeignChat foreign, HistoryReading& reading);

} // namespace parlor::app
