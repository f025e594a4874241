#include "app/message/conversation.h"

#include <QDateTime>
#include <QSet>
#include <QTextBoundaryFinder>

namespace parlor::app {

void Conversation::renewTemplateTime() {
    const QDateTime now = QDateTime::currentDateTime();
    const QDateTime kept = QDateTime::fromSecsSinceEpoch(templateTime);
    if (kept.date() != now.date() || std::abs(kept.secsTo(now)) > 3600)
        templateTime = now.toSecsSinceEpoch();
}

void Conversation::add(const ChatMessage& message) {
    ChatMessage added = message;
    if (!contains(added.parent))
        added.parent = 0;
    if (messages_.emplace(added.id, added).second)
        children_[added.parent] << added.id;
}

MessageId Conversation::newestLeafUnder(MessageId message) const {
    while (children_.contains(message))
        message = children_[message].last();
    return message;
}

QList<ChatMessage> Conversation::branch(MessageId last) const {
    QList<ChatMessage> path;
    for (MessageId step = last; contains(step); step = path.first().parent)
        path.prepend(messages_.at(step));
    return path;
}

Conversation Conversation::without(MessageId message) const {
    const ChatMessage& doomed = messages_.at(message);
    QList<MessageId> others = childrenOf(doomed.parent);
    const qsizetype place = others.indexOf(message);
    others.removeAt(place);

    Conversation rest = *this;
    rest.takeMessagesOf({});
    QSet<MessageId> gone{message};
    QSet<MessageId> moved;
    QSet<QString> goneDocuments;
    for (auto [each, kept] : messages_) {
        const bool isOrphan = gone.contains(kept.parent);
        if (each == message || (isOrphan && (!others.isEmpty() || (doomed.isFromUser() && !kept.isFromUser())))) {
            gone << each;
            for (const Attachment& file : kept.attachments())
                if (file.isSearched())
                    goneDocuments << file.name;
            continue;
        }
        if (isOrphan || moved.contains(kept.parent)) {
            moved << each;
            kept.details.firstRemembered = -1;
            kept.parts.removeIf([&](const Part& part) {
                const auto* file = std::get_if<Attachment>(&part);
                return file != nullptr && file->use == Attachment::Use::Excerpt && goneDocuments.contains(file->name);
            });
        }
        if (isOrphan)
            kept.parent = doomed.parent;
        rest.add(kept);
    }
    rest.leaf = rest.contains(leaf)
                    ? leaf
                    : rest.newestLeafUnder(others.value(std::max<qsizetype>(place - 1, 0), doomed.parent));
    return rest;
}

void Conversation::takeMessagesOf(const Conversation& other) {
    messages_ = other.messages_;
    children_ = other.children_;
    leaf = other.leaf;
}

QString Conversation::firstLine() const {
    return hasBegun() ? titleFrom(messages_.begin()->second) : QString();
}

QString titleFrom(const ChatMessage& message) {
    return titleFrom(message.text().isEmpty() ? message.attachments().value(0).name : message.text());
}

QString titleFrom(const QString& text) {
    constexpr qsizetype longest = 60;
    QString line = text.trimmed().left(4 * longest).section(u'\n', 0, 0).simplified();
    if (line.size() <= longest)
        return line;
    QTextBoundaryFinder characters(QTextBoundaryFinder::Grapheme, line);
    characters.setPosition(longest);
    const qsizetype space = line.lastIndexOf(u' ', longest);
    return line.left(space > longest / 2 ? space : characters.toPreviousBoundary()) + u'…';
}

} // namespace parlor::app
