#include "app/content/message_document.h"

#include <QScopedValueRollback>

namespace parlor::app {

MessageDocument::MessageDocument(QObject* parent) : QObject(parent) {
    pause_.setSingleShot(true);
    connect(&pause_, &QTimer::timeout, this, &MessageDocument::catchUp);
    codeCards_.setSourceModel(&backdrops_);
    codeCards_.setFilterRole(backdrops_.roleNames().key("kind"));
    codeCards_.setFilterFixedString(QString::number(Backdrops::CodeCard));
}

void MessageDocument::componentComplete() {
    connect(this, &MessageDocument::setupChanged, this, [this] {
        emit aboutToEdit();
        rewrite();
    });
    rewrite();
}

void MessageDocument::setSource(const QString& source) {
    if (source_ == source)
        return;
    const QString before = std::exchange(source_, source);
    if (writer_ && source.startsWith(before)) {
        if (!pause_.isActive())
            catchUp();
    } else if (writer_) {
        rewrite();
    }
    emit sourceChanged();
}

int MessageDocument::roomAbove() const {
    const Blocks& blocks = stream_.blocks();
    return !blocks.isEmpty() && blocks.first().shape.kind == Shape::Code ? writer_->style().codeHeader() : 0;
}

int MessageDocument::roomBelow() const {
    const Blocks& blocks = stream_.blocks();
    return !blocks.isEmpty() && blocks.last().shape.kind == Shape::Code ? writer_->style().codePadding() : 0;
}

QString MessageDocument::codeAt(int firstBlock) const {
    const Blocks& blocks = stream_.blocks();
    QStringList lines;
    for (qsizetype i = firstBlock; i < blocks.size() && (i == firstBlock || !blocks[i].shape.opens); ++i)
        lines << blocks[i].code();
    return lines.join(u'\n');
}

void MessageDocument::measure() {
    if (writer_ && !editing_)
        backdrops_.measure(stream_.blocks(), *writer_);
}

void MessageDocument::rewrite() {
    if (!target_)
        return;
    codeColours_.reset();
    stream_ = BlockStream(markdown_);
    writer_ = std::make_unique<DocumentWriter>(target_->textDocument(), TextStyle{textSize_, colours_, !markdown_});
    codeColours_ = std::make_unique<CodeColours>(stream_.blocks(), *writer_);
    pause_.stop();
    append(source_);
}

void MessageDocument::catchUp() {
    if (shownLength_ == source_.size())
        return;
    emit aboutToEdit();
    append(source_.mid(shownLength_));
    // Qt Quick visits all of a text to draw a frame, so a long one is drawn less often to cost no more.
    const qsizetype milliseconds = source_.size() / 90 + stream_.blocks().size() / 2;
    if (milliseconds > 100)
        pause_.start(int(std::min<qsizetype>(milliseconds, 1000)));
}

void MessageDocument::append(const QString& text) {
    shownLength_ = source_.size();
    {
        const QScopedValueRollback guard(editing_, true);
        const qsizetype unchanged = stream_.append(text);
        writer_->write(stream_.blocks(), unchanged);
        codeColours_->update(unchanged);
    }
    measure();
    emit edited();
}

} // namespace parlor::app
