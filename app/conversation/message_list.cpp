#include "app/conversation/message_list.h"

namespace parlor::app {

int MessageList::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(messages_.size());
}

QVariant MessageList::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const ChatMessage& message = messages_[index.row()];
    switch (role) {
    case FromUser:
        return message.fromUser;
    case Text:
        return message.text;
    case Streaming:
        return message.streaming;
    case Stats:
        return message.stats;
    case Note:
        return message.note;
    case Thinking:
        return message.thinking;
    case ThinkingSeconds:
        return message.thinkingSeconds;
    case Unfinished:
        return message.unfinished;
    default:
        return {};
    }
}

QHash<int, QByteArray> MessageList::roleNames() const {
    return {{FromUser, "fromUser"},
            {Text, "text"},
            {Streaming, "streaming"},
            {Stats, "stats"},
            {Note, "note"},
            {Thinking, "thinking"},
            {ThinkingSeconds, "thinkingSeconds"},
            {Unfinished, "unfinished"}};
}

void MessageList::append(const ChatMessage& message) {
    beginInsertRows({}, rowCount(), rowCount());
    messages_ << message;
    endInsertRows();
}

void MessageList::extendLast(const QString& text) {
    if (text.isEmpty())
        return;
    messages_.last().text += text;
    lastChanged({Text});
}

void MessageList::replaceLast(const ChatMessage& message) {
    messages_.last() = message;
    lastChanged({});
}

void MessageList::removeLast(int count) {
    if (count == 0)
        return;
    beginRemoveRows({}, rowCount() - count, rowCount() - 1);
    messages_.resize(rowCount() - count);
    endRemoveRows();
}

void MessageList::lastChanged(const QList<int>& roles) {
    const QModelIndex last = index(rowCount() - 1);
    emit dataChanged(last, last, roles);
}

} // namespace parlor::app
