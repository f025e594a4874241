#include "app/message/conversation.h"

#include <QDateTime>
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
