#include "app/chat/chat_finder.h"

#include "app/content/block_stream.h"
#include "app/content/embeds/source_text.h"

#include <QAbstractTextDocumentLayout>
#include <QTextBlock>
#include <QtConcurrent/QtConcurrentRun>

namespace parlor::app {
namespace {

QString textOfRuns(const Runs& runs) {
    QString text;
    for (const Run& run : runs)
        text += run.text;
    return text;
}

/// With a line for each block of the message's document.
QString shownText(const ChatMessage& message) {
    if (message.isFromUser())
        return message.text();
    BlockStream stream(true);
    stream.append(message.text());
    QStringList lines;
    for (const Block& block : stream.blocks()) {
        lines << block.shape.marker + u'\t' + textOfRuns(block.runs);
        for (const Runs& cell : block.cells)
            lines << textOfRuns(cell);
    }
    return lines.join(u'\n');
}

/// Each character keeps its place.
QString withoutAccents(QString text) {
    for (QChar& character : text)
        while (character.unicode() > 0x7F && character.decompositionTag() == QChar::Canonical &&

               (character.script() == QChar::Script_Latin || character.script() == QChar::Script_Greek ||
                character.script() == QChar::Script_Cyrillic))
            character = character.decomposition().front();
    return text.replace(QChar::Nbsp, u' ');
}

QList<qsizetype> matchesIn(const QString& shown, const QString& typed) {
    const QString text = withoutAccents(shown);
    const QString query = withoutAccents(typed);
    QList<qsizetype> starts;
    for (qsizetype at = 0; (at = text.indexOf(query, at, Qt::CaseInsensitive)) >= 0; at += query.size())
        starts << at;
    return starts;
}

/// One for each line that a stretch of a block is on.
QList<QRectF> areasOf(const QTextBlock& block, int start, int end) {
    const QTextLayout& layout = *block.layout();
    const QPointF origin = block.document()->documentLayout()->blockBoundingRect(block).topLeft();
    QList<QRectF> areas;
    while (start < end) {
        const QTextLine line = layout.lineForTextPosition(start);
        const int stop = line.isValid() ? std::min(end, line.textStart() + line.textLength()) : start;
        if (stop <= start)
            break;
        const QRectF area(QPointF(line.cursorToX(start), line.y()),
                          QPointF(line.cursorToX(stop), line.y() + line.height()));
        areas << area.normalized().translated(origin);
        start = stop;
    }
    return areas;
}

} // namespace

ChatFinder::ChatFinder(QObject* parent) : QObject(parent) {
    pause_.setSingleShot(true);
    pause_.setInterval(300);
    connect(&pause_, &QTimer::timeout, this, &ChatFinder::search);
    connect(&watcher_, &QFutureWatcherBase::finished, this, &ChatFinder::adopt);
}

void ChatFinder::setMessages(MessageList* messages) {
    if (messages_)
        messages_->disconnect(this);
    messages_ = messages;
    if (messages != nullptr) {
        const auto searchSoon = [this] {
            if (!query_.isEmpty() && !pause_.isActive())
                pause_.start();
        };
        connect(messages, &MessageList::dataChanged, this, searchSoon);
        connect(messages, &MessageList::rowsInserted, this, searchSoon);
        connect(messages, &MessageList::rowsRemoved, this, searchSoon);
        connect(messages, &MessageList::modelReset, this, searchSoon);
    }
    emit messagesChanged();
}

void ChatFinder::setQuery(const QString& query) {
    if (std::exchange(query_, query) == query)
        return;
    isNewQuery_ = !query.isEmpty();
    if (query.isEmpty()) {
        tallies_.clear();
        ends_.clear();
        current_ = -1;
    }
    search();
    emit queryChanged();
    emit changed();
}

void ChatFinder::search() {
    if (messages_ && !query_.isEmpty())
        watcher_.setFuture(QtConcurrent::run(&ChatFinder::tally, messages_->messages(), tallies_, query_));
}

ChatFinder::Tallies ChatFinder::tally(const QList<ChatMessage>& messages, Tallies earlier, const QString& query) {
    earlier.resize(messages.size());
    for (qsizetype row = 0; row < messages.size(); ++row) {
        Tally& each = earlier[row];
        if (each.source != messages[row].text())
            each = {messages[row].text(), shownText(messages[row])};
        each.matches = static_cast<int>(matchesIn(each.shown, query).size());
    }
    return earlier;
}

void ChatFinder::adopt() {
    if (query_.isEmpty())
        return;
    const int earlierRow = current_ < 0 ? startRow_ : row();
    tallies_ = watcher_.result();
    ends_.clear();
    for (const Tally& each : std::as_const(tallies_))
        ends_ << count() + each.matches;
    // A longer query goes on from the message that the shorter one found.
    const bool isNew = std::exchange(isNewQuery_, false);
    if (isNew)
        current_ = ends_.value(earlierRow - 1);
    current_ = count() == 0 ? -1 : current_ >= 0 && current_ < count() ? current_ : 0;
    emit changed();
    if (isNew && current_ >= 0)
        emit moved();
}

void ChatFinder::step(int direction) {
    if (count() == 0)
        return;
    current_ = (current_ + direction + count()) % count();
    emit changed();
    emit moved();
}

int ChatFinder::row() const {
    return current_ < 0 ? -1 : static_cast<int>(std::ranges::upper_bound(ends_, current_) - ends_.begin());
}

int ChatFinder::countIn(const QString& markdown, const QString& query) {
    if (markdown.isEmpty() || query.isEmpty())
        return 0;
    return static_cast<int>(matchesIn(shownText({.parts = {TextPart{markdown}}}), query).size());
}

QVariantList ChatFinder::marksIn(QQuickTextDocument* shown, const QString& query, int occurrence) {
    constexpr qsizetype reach = 150;
    if (shown == nullptr || query.isEmpty())
        return {};
    const SourceText source(*shown->textDocument());
    const QList<qsizetype> starts = matchesIn(source.text(), query);
    QVariantList marks;
    const qsizetype first = std::max<qsizetype>(occurrence - reach, 0);
    for (qsizetype i = first; i < std::min(starts.size(), first + 2 * reach); ++i) {
        const auto [document, start, end] = source.spanOf(starts[i], query.size());
        const QTextBlock block = document->findBlock(start);
        const QVariant editor = QVariant::fromValue(document->parent());
        for (const QRectF& area : areasOf(block, start - block.position(), end - block.position()))
            marks << QVariantMap{{"editor", editor}, {"area", area}, {"current", i == occurrence}};
    }
    return marks;
}

} // namespace parlor::app
