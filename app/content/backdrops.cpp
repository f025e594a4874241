#include "app/content/backdrops.h"

#include "app/content/code_lines.h"

#include <QAbstractTextDocumentLayout>
#include <QTextBlock>

namespace parlor::app {
namespace {

enum Role : std::uint16_t { KindRole = Qt::UserRole, AreaRole, LanguageRole, FirstBlockRole, FullWidthRole };

/// The room that a block takes, with its card if it is code.
QRectF areaOf(const Shape& shape, qsizetype index, const DocumentWriter& writer) {
    const QAbstractTextDocumentLayout* layout = writer.document()->documentLayout();
    const TextStyle& style = writer.style();
    const QTextBlock block = writer.textBlock(index);
    QRectF area = layout->blockBoundingRect(block);
    if (shape.kind == Shape::Code)
        area.adjust(0, shape.opens ? -style.codeHeader() : 0, 0, style.codePadding());
    area.setLeft(style.indentOf(shape.nesting));
    area.setRight(writer.document()->textWidth());
    return area.toRect();
}

} // namespace

QList<Backdrops::Row> Backdrops::measure(const Blocks& blocks, const DocumentWriter& writer) {
    QList<Row> rows;
    // From the top of `first` to the bottom of the last block after it that `continues`.
    const auto span = [&](qsizetype first, const auto& continues) {
        qsizetype last = first;
        while (last + 1 < blocks.size() && continues(blocks[last + 1].shape))
            ++last;
        QRectF area = areaOf(blocks[first].shape, first, writer);
        area.setBottom(areaOf(blocks[last].shape, last, writer).bottom());
        return area;
    };
    for (int i = 0; i < blocks.size(); ++i) {
        const Shape& shape = blocks[i].shape;
        for (qsizetype depth = 0; depth < shape.nesting.size(); ++depth) {
            if (shape.nesting[depth] != Shape::inQuote)
                continue;
            const QByteArray quote = shape.nesting.left(depth + 1);
            if (i > 0 && blocks[i - 1].shape.nesting.startsWith(quote))
                continue;
            const QRectF area = span(i, [&](const Shape& next) { return next.nesting.startsWith(quote); });
            const double indent = writer.style().indentOf(quote.chopped(1));
            const double left = writer.isRightToLeft(i) ? area.right() - indent - 3 : indent;
            rows.append({QuoteBar, QRectF(left, area.top(), 3, area.height())});
        }
        if (shape.kind == Shape::Code && shape.opens) {
            const QRectF area = span(i, [](const Shape& next) { return !next.opens; });
            rows.append({CodeCard, area, shape.language, i, widthOfCode(blocks, i, writer)});
        } else if (shape.kind == Shape::Rule) {
            const QRectF area = areaOf(shape, i, writer);
            rows.append({Line, QRectF(area.left(), qRound(area.center().y()), area.width(), 1)});
        } else if (shape.kind == Shape::Table) {
            rows.append({Table, areaOf(shape, i, writer), {}, i});
        }
    }
    return rows;
}

void Backdrops::show(QList<Row> rows) {
    rows.removeIf([this](const Row& row) { return !kinds_.contains(row.kind); });
    if (rows.size() < rows_.size()) {
        beginRemoveRows({}, int(rows.size()), int(rows_.size()) - 1);
        rows_.resize(rows.size());
        endRemoveRows();
    }
    for (int i = 0; i < rows_.size(); ++i) {
        if (std::exchange(rows_[i], rows[i]) != rows[i])
            emit dataChanged(index(i), index(i));
    }
    if (rows.size() > rows_.size()) {
        beginInsertRows({}, int(rows_.size()), int(rows.size()) - 1);
        rows_ = rows;
        endInsertRows();
    }
}

QVariant Backdrops::data(const QModelIndex& index, int role) const {
    const Row row = rows_.value(index.row());
    switch (role) {
    case KindRole:
        return int(row.kind);
    case AreaRole:
        return row.area;
    case LanguageRole:
        return row.language;
    case FirstBlockRole:
        return row.firstBlock;
    case FullWidthRole:
        return row.fullWidth;
    default:
        return {};
    }
}

QHash<int, QByteArray> Backdrops::roleNames() const {
    return {{KindRole, "kind"},
            {AreaRole, "area"},
            {LanguageRole, "language"},
            {FirstBlockRole, "firstBlock"},
            {FullWidthRole, "fullWidth"}};
}

} // namespace parlor::app
