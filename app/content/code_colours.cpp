#include "app/content/code_colours.h"

#include <QTextBlock>
#include <QTextDocument>

namespace parlor::app {

CodeColours::CodeColours(const Blocks& blocks, const DocumentWriter& writer) : blocks_(blocks), writer_(writer) {
    rest_.setSingleShot(true);
    connect(&rest_, &QTimer::timeout, this, &CodeColours::requestNext);
    connect(&watcher_, &QFutureWatcherBase::finished, this, &CodeColours::receive);
}

void CodeColours::update(qsizetype unchanged) {
    // Removing lines also clears the colours of the line above them.
    done_ = std::min(done_, std::max<qsizetype>(unchanged - 1, 0));
    if (!rest_.isActive())
        requestNext();
}

void CodeColours::requestNext() {
    while (requested_.isEmpty() && done_ < blocks_.size()) {
        while (blocks_[done_].continuesCode())
            --done_;
        requestedAt_ = done_;
        do {
            ++done_;
        } while (done_ < blocks_.size() && blocks_[done_].continuesCode());
        const QString language = blocks_[requestedAt_].shape.language;
        if (language.isEmpty())
            continue;
        for (qsizetype i = requestedAt_; i < done_; ++i)
            requested_ << blocks_[i].code();
        clock_.start();
        watcher_.setFuture(highlight(language, requested_.join(u'\n')));
    }
}

void CodeColours::receive() {
    const CodeTokens tokens = watcher_.result();
    const QStringList lines = std::exchange(requested_, {});
    QTextCursor cursor(writer_.document());
    cursor.beginEditBlock();
    for (qsizetype line = 0, i = requestedAt_; line < lines.size() && i < blocks_.size(); ++line, ++i) {
        if (blocks_[i].shape.kind == Shape::Code && blocks_[i].code().startsWith(lines[line]))
            paint(i, tokens.value(line));
    }
    cursor.endEditBlock();

    // Code that is still growing is coloured from its start each time, which must leave the CPU to the model.
    // The pause follows the time taken, up to a millisecond a line: the first answer also waited for the script to
    // load.
    if (done_ > requestedAt_ + lines.size() - 1 && done_ < blocks_.size())
        requestNext();
    else
        rest_.start(int(std::clamp<qint64>(std::min<qint64>(clock_.elapsed(), lines.size()) * 40, 250, 3000)));
}

void CodeColours::paint(qsizetype index, const QList<CodeToken>& tokens) {
    const QList<QTextLayout::FormatRange> ranges = writer_.style().formatsOf(tokens);
    const QTextBlock block = writer_.textBlock(index);
    if (block.layout()->formats() == ranges)
        return;
    block.layout()->setFormats(ranges);
    writer_.document()->markContentsDirty(block.position(), block.length());
}

} // namespace parlor::app
