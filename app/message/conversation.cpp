#include "app/message/conversation.h"

#include <QDateTime>
#include <QTextBoundaryFinder>

namespace parlor::app {
namespace {

const QStringList& stateNames() {
    static const QStringList names{"written", "waiting", "streaming", "complete",
                                   "limit",   "stopped", "failed",    "interrupted"};
    return names;
}

} // namespace

QString nameOf(ReplyState state) {
    return stateNames()[static_cast<int>(state)];
}

ReplyState replyStateNamed(const QString& name) {
    return static_cast<ReplyState>(std::max<qsizetype>(stateNames().indexOf(name), 0));
}

QJsonObject ReplyDetails::toJson() const {
    if (model.isEmpty() && error.isEmpty() && thinkingSeconds == 0)
        return {};
    return {{"model", model},
            {"tokens", tokens},
            {"tokensPerSecond", tokensPerSecond},
            {"firstTokenSeconds", firstTokenSeconds},
            {"thinkingSeconds", thinkingSeconds},
            {"limit", limit},
            {"firstRemembered", firstRemembered},
            {"notices", notices},
            {"error", error}};
}

ReplyDetails ReplyDetails::fromJson(const QJsonObject& json) {
    return {.model = json["model"].toString(),
            .tokens = json["tokens"].toInt(),
            .tokensPerSecond = json["tokensPerSecond"].toDouble(),
            .firstTokenSeconds = json["firstTokenSeconds"].toDouble(),
            .thinkingSeconds = json["thinkingSeconds"].toDouble(),
            .limit = json["limit"].toInt(),
            .firstRemembered = json["firstRemembered"].toInt(-1),
            .notices = json["notices"].toString(),
            .error = json["error"].toString()};
}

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
