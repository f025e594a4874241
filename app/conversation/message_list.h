#pragma once

#include <QAbstractListModel>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

struct ChatMessage {
    bool fromUser = false;
    QString text = {};
    QString thinking = {};
    double thinkingSeconds = 0;
    bool streaming = false;
    bool unfinished = false;
    QString stats = {}; ///< Such as "212 tokens · 48.1 tokens/s".
    QString note = {};  ///< What the user should know, such as why a reply was cut short.
};

/// The messages in view, oldest first. Only the GUI thread touches it.
class MessageList : public QAbstractListModel {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Owned by Chat")

public:
    enum Role { FromUser = Qt::UserRole, Text, Streaming, Stats, Note, Thinking, ThinkingSeconds, Unfinished };

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

    const QList<ChatMessage>& messages() const { return messages_; }

    void append(const ChatMessage& message);
    void extendLast(const QString& text);
    void replaceLast(const ChatMessage& message);
    void removeLast(int count);

private:
    void lastChanged(const QList<int>& roles);

    QList<ChatMessage> messages_;
};

} // namespace parlor::app
