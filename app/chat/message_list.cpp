#include "app/chat/message_list.h"

namespace parlor::app {

int MessageList::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(messages_.size());
}

QVariant MessageList::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const ChatMessage& message = messages_[index.row()];
    switch (role) {
    case Author:
        return nameOf(message.role);
    case Content:
        return QVariant::fromValue(partListOf(index.row()));
    case Text:
        return message.text();
    case Wordless:
        return message.length() == 0 && message.calls().isEmpty();
    case Awaited:
        return message.isPending() && message.length() == 0 && !message.hasOpenCall();
    case Thinking:
        return message.isPending() && !message.parts.isEmpty() &&
               std::holds_alternative<ThinkingPart>(message.parts.last());
    case ThinkingSeconds:
        return message.details.thinkingSeconds;
    case Waiting:
        return message.state == ReplyState::Waiting;
    case Streaming:
        return message.isPending();
    case Unfinished:
        return message.isUnfinished() || (message.hasNextInstalment() && !message.isPending());
    case Stats:
        return statsOf(message);
    case Note:
        return noteOn(message);
    case Branch:
        return static_cast<int>(siblings_[index.row()].indexOf(message.id));
    case Branches:
        return static_cast<int>(siblings_[index.row()].size());
    case Instalment:
        return message.instalment();
    case EditedText:
        return message.edit ? QVariant(*message.edit) : QVariant::fromValue(nullptr);
    default:
        return {};
    }
}

QHash<int, QByteArray> MessageList::roleNames() const {
    return {{Author, "role"},
            {Content, "parts"},
            {Text, "text"},
            {Wordless, "wordless"},
            {Awaited, "awaited"},
            {Thinking, "thinking"},
            {ThinkingSeconds, "thinkingSeconds"},
            {Waiting, "waiting"},
            {Streaming, "streaming"},
            {Unfinished, "unfinished"},
            {Stats, "stats"},
            {Note, "note"},
            {Branch, "branch"},
            {Branches, "branches"},
            {Instalment, "instalment"},
            {EditedText, "editedText"}};
}

PartList* MessageList::partListOf(int row) const {
    PartList*& list = partLists_[row];
    if (list == nullptr) {
        list = new PartList(const_cast<MessageList*>(this));
        list->show(messages_[row].parts);
    }
    return list;
}

int MessageList::rowOf(MessageId message) const {
    const auto found = std::ranges::find(messages_, message, &ChatMessage::id);
    return found == messages_.end() ? -1 : static_cast<int>(found - messages_.begin());
}

void MessageList::show(const Conversation& chat) {
    const QList<ChatMessage> branch = chat.branch(chat.leaf);
    const auto shared = static_cast<int>(
        std::ranges::mismatch(branch, messages_, {}, &ChatMessage::id, &ChatMessage::id).in1 - branch.begin());
    const auto adopt = [&] {
        for (const ChatMessage& message : branch.mid(rowCount())) {
            messages_ << message;
            siblings_.append(chat.childrenOf(message.parent));
            partLists_.append(nullptr);
        }
    };
    if (shared == 0) {
        beginResetModel();
        truncate(0);
        adopt();
        endResetModel();
    } else if (shared < rowCount()) {
        beginRemoveRows({}, shared, rowCount() - 1);
        truncate(shared);
        endRemoveRows();
    }
    if (rowCount() < branch.size()) {
        beginInsertRows({}, rowCount(), static_cast<int>(branch.size()) - 1);
        adopt();
        endInsertRows();
    }
    findMemory();
}

void MessageList::truncate(int rows) {
    // A row may go while one of its delegates is handling a click.
    for (PartList* list : partLists_.sliced(rows))
        if (list != nullptr)
            list->deleteLater();
    messages_.resize(rows);
    siblings_.resize(rows);
    partLists_.resize(rows);
}

void MessageList::update(const ChatMessage& message) {
    const int row = rowOf(message.id);
    if (row < 0)
        return;
    messages_[row] = message;
    if (PartList* list = partLists_[row])
        list->show(message.parts);
    emit dataChanged(index(row), index(row));
    findMemory();
}

void MessageList::findMemory() {
    int row = 0;
    for (const ChatMessage& message : std::as_const(messages_))
        if (message.details.firstRemembered >= 0)
            row = message.details.firstRemembered;
    QStringList forgotten;
    for (int above = 0; above < std::min(row, rowCount()); ++above)
        for (const Attachment& attachment : messages_.at(above).attachments())
            if (attachment.use == Attachment::Use::Whole && !attachment.isPicture())
                forgotten << attachment.name;
    if (firstRemembered_ == row && forgottenDocuments_ == forgotten)
        return;
    firstRemembered_ = row;
    forgottenDocuments_ = forgotten;
    emit memoryChanged();
}

QString MessageList::instalmentsUpTo(int row) const {
    QStringList texts;
    for (; messages_.value(row).instalment() > 0; --row)
        texts.prepend(messages_[row].text());
    return texts.join("\n\n");
}

QString statsOf(const ChatMessage& reply) {
    // An imported reply has only its model.
    QStringList parts{reply.isPending() ? QString() : reply.details.model, figuresOf(reply)};
    parts.removeAll(QString());
    return parts.join(" · ");
}

QString figuresOf(const ChatMessage& reply) {
    const ReplyDetails& details = reply.details;
    if (reply.isPending() || details.tokens == 0)
        return {};
    QStringList parts{details.tokens == 1 ? MessageList::tr("1 token")
                                          : MessageList::tr("%L1 tokens").arg(details.tokens)};
    if (details.tokensPerSecond > 0)
        parts << MessageList::tr("%L1 tokens/s").arg(details.tokensPerSecond, 0, 'f', 1);
    parts << MessageList::tr("%L1 s to first token").arg(details.firstTokenSeconds, 0, 'f', 1);
    if (reply.state == ReplyState::Complete)
        parts << MessageList::tr("finished");
    return parts.join(" · ");
}

QString noteOn(const ChatMessage& reply) {
    QStringList notes = reply.details.notices.split(u'\n', Qt::SkipEmptyParts);
    if (reply.state == ReplyState::Failed)
        notes << MessageList::tr("The reply failed. %1").arg(reply.details.error);
    else if (reply.state == ReplyState::Stopped)
        notes << MessageList::tr("Stopped.");
    else if (reply.state == ReplyState::Interrupted)
        notes << MessageList::tr("Parlor closed before this reply ended.");
    else if (reply.state == ReplyState::Limit && reply.details.looped)
        notes << MessageList::tr("The reply was repeating itself, so Parlor ended it.");
    else if (reply.state == ReplyState::Limit)
        notes << MessageList::tr(
                     "The reply reached its limit of %L1 tokens. You can raise it in More settings (Alt+S).")
                     .arg(reply.details.limit);
    return notes.join(u'\n');
}

} // namespace parlor::app
