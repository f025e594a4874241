#include "app/content/message_document.h"

#include "app/content/code_lines.h"

#include <QAbstractTextDocumentLayout>
#include <QScopedValueRollback>
#include <QTextBlock>

namespace parlor::app {

MessageDocument::MessageDocument(QObject* parent) : QObject(parent) {
    pause_.setSingleShot(true);
    connect(&pause_, &QTimer::timeout, this, &MessageDocument::catchUp);
    laidOut_.setSingleShot(true);
    connect(&laidOut_, &QTimer::timeout, this, &MessageDocument::keepCodeScrolled);
    connect(&typesetter_, &maths::Typesetter::finished, this, [this] {
        if (!waiting_)
            return;
        emit aboutToEdit();
        write(*waiting_, Cause::Formulas);
    });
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
    return !shown_.isEmpty() && shown_.first().shape.kind == Shape::Code ? writer_->style().codeHeader() : 0;
}

int MessageDocument::roomBelow() const {
    return !shown_.isEmpty() && shown_.last().shape.kind == Shape::Code ? writer_->style().codePadding() : 0;
}

bool MessageDocument::hasTypedCode() const {
    return !markdown_ &&
           std::ranges::any_of(shown_, [](const Block& block) { return block.shape.kind == Shape::TypedCode; });
}

QString MessageDocument::codeAt(int firstBlock) const {
    QStringList lines;
    for (qsizetype i = firstBlock; i < shown_.size() && (i == firstBlock || !shown_[i].shape.opens); ++i)
        lines << shown_[i].code();
    return lines.join(u'\n');
}

void MessageDocument::measure() {
    if (!writer_ || editing_)
        return;
    const QList<Backdrops::Row> rows = Backdrops::measure(shown_, *writer_);
    for (Backdrops* model : {&backdrops_, &codeCards_, &tables_})
        model->show(rows);
    codeOffsets_.resize(codeCards_.rows().size());
    keepCodeScrolled();
    const bool overflows = std::ranges::any_of(rows, &Backdrops::Row::overflows);
    if (std::exchange(overflows_, overflows) != overflows)
        emit overflowsChanged();
}

void MessageDocument::scrollCode(int card, double offset) {
    if (card < 0 || card >= codeOffsets_.size() || card >= codeCards_.rows().size())
        return;
    codeOffsets_[card] = offset;
    shiftCode(shown_, codeCards_.rows()[card].firstBlock, *writer_, offset);
}

void MessageDocument::keepCodeScrolled() {
    for (int card = 0; card < codeOffsets_.size(); ++card) {
        if (codeOffsets_[card] != 0 || codeCards_.rows().value(card).overflows())
            scrollCode(card, codeOffsets_[card]);
    }
}

void MessageDocument::layOutSoon(int block) {
    resized_ << block;
    if (resized_.size() == 1)
        QTimer::singleShot(0, this, &MessageDocument::layOutNow);
}

void MessageDocument::layOutNow() {
    if (resized_.isEmpty())
        return;
    QTextCursor edit(writer_->document());
    edit.beginEditBlock();
    for (const int index : std::exchange(resized_, {})) {
        if (index < shown_.size())
            edit.document()->markContentsDirty(writer_->textBlock(index).position(), 1);
    }
    edit.endEditBlock();
}

void MessageDocument::rewrite() {
    if (!target_)
        return;
    codeColours_.reset();
    stream_ = BlockStream(markdown_);
    shown_.clear();
    writer_ = std::make_unique<DocumentWriter>(target_->textDocument(), TextStyle{textSize_, colours_, !markdown_});
    codeColours_ = std::make_unique<CodeColours>(shown_, *writer_);
    connect(writer_->document()->documentLayout(), &QAbstractTextDocumentLayout::update, &laidOut_,
            qOverload<>(&QTimer::start), Qt::UniqueConnection);
    pause_.stop();
    shownLength_ = source_.size();
    write(stream_.append(source_), Cause::Everything);
}

void MessageDocument::catchUp() {
    if (shownLength_ == source_.size())
        return;
    emit aboutToEdit();
    write(stream_.append(source_.mid(std::exchange(shownLength_, source_.size()))), Cause::Text);
    // Qt Quick visits all of a text to draw a frame, so a long one is drawn less often to cost no more.
    const qsizetype milliseconds = source_.size() / 90 + stream_.blocks().size() / 2;
    if (milliseconds > 100)
        pause_.start(int(std::min<qsizetype>(milliseconds, 1000)));
}

void MessageDocument::write(qsizetype unchanged, Cause cause) {
    const std::optional<qsizetype> wasHeld = std::exchange(held_, {});
    unchanged = std::min(unchanged, wasHeld.value_or(unchanged));
    if (waiting_ >= unchanged)
        waiting_.reset();
    Blocks rest = stream_.blocks().mid(unchanged);
    allowances_.resize(unchanged);
    for (qsizetype i = 0; i < rest.size(); ++i) {
        if (!typesetter_.resolve(rest[i]) && !waiting_)
            waiting_ = unchanged + i;
        allowances_ << allowances_.value(allowances_.size() - 1).spentOn(rest[i]);
    }
    typesetter_.request();
    // A formula takes a millisecond, and waiting for it saves drawing its source.
    if (waiting_ && cause == Cause::Text && !wasHeld) {
        held_ = unchanged;
        return;
    }
    {
        const QScopedValueRollback guard(editing_, true);
        shown_.resize(unchanged);
        shown_ += rest;
        writer_->write(shown_, unchanged);
        codeColours_->update(unchanged);
    }
    measure();
    emit written(unchanged, cause == Cause::Everything);
    layOutNow();
    emit edited();
}

} // namespace parlor::app
