#include "app/chat/message_removal.h"

#include "app/chat/chat.h"

namespace parlor::app {

MessageRemoval::MessageRemoval(Chat& chat, ChatStore& store) : chat_(chat), store_(store) {
    connect(&chat, &Chat::switched, this, &MessageRemoval::settle);
    connect(&chat, &Chat::messagesAdded, this, &MessageRemoval::settle);
}

void MessageRemoval::remove(int row) {
    const MessageId doomed = chat_.messages()->messages().value(row).id;
    if (doomed == 0 || chat_.isReplying())
        return;
    Earlier earlier{*chat_.find(chat_.id()), {}};
    const Conversation& before = earlier.chat;
    const Conversation after = before.without(doomed);
    if (!after.hasBegun() && !after.isTemporary()) {
        // Undoing that must bring back all that could still be undone.
        for (qsizetype left = earlier_.size(); left > 0; --left)
            undo();
        emit emptying(before.id);
        return;
    }

    // The record of each later reply quotes the message, in its prompt.
    ChatStore::TokenRecords withoutPrompts;
    for (QList<MessageId> later{doomed}; !later.isEmpty();) {
        const MessageId message = later.takeLast();
        later += before.childrenOf(message);
        const QByteArray bytes = store_.tokensOf(message);
        if (bytes.isEmpty())
            continue;
        earlier.records[message] = bytes;
        withoutPrompts[message] = {};
        if (auto record = after.contains(message) ? TokenRecord::fromBytes(bytes) : std::nullopt) {
            record->prompt.clear();
            withoutPrompts[message] = record->toBytes();
        }
    }
    earlier.deleted = before.messages().size() - after.messages().size();
    if (!replace(before, after, withoutPrompts))
        return;
    earlier_ << earlier;
    emit changed();
}

void MessageRemoval::undo() {
    if (earlier_.isEmpty() || !replace(*chat_.find(chat_.id()), earlier_.last().chat, earlier_.last().records))
        return;
    earlier_.removeLast();
    emit changed();
}

bool MessageRemoval::replace(const Conversation& before, const Conversation& after,
                             const ChatStore::TokenRecords& records) {
    if (!store_.replaceMessages(before, after, records))
        return false;
    if (before.firstLine() != after.firstLine() && store_.titleOf(after.id) == before.firstLine())
        store_.rename(after.id, after.firstLine());
    chat_.showMessagesOf(after);
    return true;
}

void MessageRemoval::settle() {
    if (!std::exchange(earlier_, {}).isEmpty())
        emit changed();
}

QString MessageRemoval::lastDeed() const {
    if (earlier_.isEmpty())
        return {};
    const std::size_t count = earlier_.last().deleted;
    return count == 1 ? tr("Deleted a message") : tr("Deleted %L1 messages").arg(count);
}

} // namespace parlor::app
