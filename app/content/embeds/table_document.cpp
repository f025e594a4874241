#include "app/content/embeds/table_document.h"

#include "app/content/embeds/placeholders.h"

namespace parlor::app {

void TableDocument::componentComplete() {
    soon_.setSingleShot(true);
    connect(&soon_, &QTimer::timeout, this, &TableDocument::measure);
    connect(this, &TableDocument::setupChanged, this, &TableDocument::takePlace);
    connect(this, &TableDocument::roomChanged, this, &TableDocument::fitColumns);
    connect(message_, &MessageDocument::written, this, [this](qsizetype first, bool restyled) {
        if (first <= block_)
            write(restyled);
    });
    // The table is measured later, since the layout may not be finished when it signals.
    connect(target_->textDocument()->documentLayout(), &QAbstractTextDocumentLayout::update, this,
            [this] { soon_.start(0); });
    target_->textDocument()->setUndoRedoEnabled(false);
    Placeholders::of(target_->textDocument());
    takePlace();
}

void TableDocument::takePlace() {
    Placeholders::of(message_->writer()->document()).setTable(block_, target_->textDocument());
    write(true);
}

const Block* TableDocument::wanted() const {
    const Blocks& blocks = message_->blocks();
    return block_ < blocks.size() && !blocks[block_].shape.columns.isEmpty() ? &blocks[block_] : nullptr;
}

void TableDocument::start(const Shape& shape) {
    QTextCursor cursor(target_->textDocument());
    cursor.select(QTextCursor::Document);
    cursor.removeSelectedText();
    QTextTableFormat format;
    format.setBorder(0);
    format.setCellSpacing(0);
    format.setCellPadding(message_->writer()->style().cellPadding());
    table_ = cursor.insertTable(1, int(shape.columns.size()), format);
    written_ = {shape};
    extents_.clear();
}

void TableDocument::write(bool afresh) {
    if (wanted() == nullptr)
        return;
    const Block block = *wanted();
    const TextStyle& style = message_->writer()->style();
    emit aboutToEdit();
    QTextCursor edit(target_->textDocument());
    edit.beginEditBlock();
    if (afresh || !table_ || block.shape != written_.shape || block.cells.size() < written_.cells.size())
        start(block.shape);
    const int columns = table_->columns();
    table_->appendRows(int(block.cells.size() + columns - 1) / columns - table_->rows());
    extents_.resize(block.cells.size());
    for (int i = 0; i < block.cells.size(); ++i) {
        if (i < written_.cells.size() && written_.cells[i] == block.cells[i])
            continue;
        QTextCursor cursor = table_->cellAt(i / columns, i % columns).lastCursorPosition();
        QTextBlockFormat line;
        line.setAlignment(block.shape.columns[i % columns]);
        cursor.setBlockFormat(line);
        if (i >= written_.cells.size() && line.alignment() != Qt::AlignLeft)
            Placeholders::padAlignedLine(cursor);
        const QTextCharFormat base = style.formatOfCell(block.shape, i);
        amendRuns(cursor, written_.cells.value(i), block.cells[i], style, base);
        extents_[i] = extentOf(block.cells[i], style, base, edit.document()->defaultFont());
    }
    written_ = block;
    fitColumns();
    edit.endEditBlock();
    measure();
    emit edited();
}

void TableDocument::fitColumns() {
    if (!table_)
        return;
    QTextTableFormat format = table_->format();
    const QList<Extent> columns = columnExtents(extents_, table_->columns(), message_->writer()->style());
    QList<QTextLength> widths;
    double total = 0;
    for (const double width : columnWidths(columns, room_)) {
        widths << QTextLength(QTextLength::FixedLength, width);
        total += width;
    }
    if (widths != format.columnWidthConstraints()) {
        format.setColumnWidthConstraints(widths);
        table_->setFormat(format);
    }
    total = std::max(total, room_);
    if (std::exchange(width_, total) != total)
        emit widthChanged();
    soon_.start(0);
}

void TableDocument::measure() {
    soon_.stop();
    if (!table_ || wanted() == nullptr)
        return;
    const QAbstractTextDocumentLayout* layout = table_->document()->documentLayout();
    rowEnds_.clear();
    for (int row = 1; row < table_->rows(); ++row) {
        const QTextBlock below = table_->cellAt(row, 0).firstCursorPosition().block();
        rowEnds_ << qRound(layout->blockBoundingRect(below).top() - table_->format().cellPadding());
    }
    double bottom = 0;
    for (int column = 0; column < table_->columns(); ++column) {
        const QTextBlock last = table_->cellAt(table_->rows() - 1, column).firstCursorPosition().block();
        bottom = std::max(bottom, layout->blockBoundingRect(last).bottom());
    }
    rowEnds_ << qRound(bottom + table_->format().cellPadding());
    height_ = rowEnds_.last() + 1 + (width_ > room_ ? Placeholders::scrollBarHeight : 0);

    const QTextBlock placeholder = message_->writer()->textBlock(block_);
    position_ = placeholder.position();
    if (Placeholders::of(placeholder.document()).resizeTable(block_, table_->document(), height_))
        message_->layOutSoon(block_);
    emit measured();
}

} // namespace parlor::app
