#include "app/printing/pdf_table.h"

#include "app/content/embeds/table_columns.h"

namespace parlor::app {
namespace {

constexpr int smallestTableText = 11;

QList<Extent> extentsOfColumns(const Block& table, const Measure& measure) {
    const TextStyle& style = measure.style;
    QList<Extent> cells;
    for (qsizetype i = 0; i < table.cells.size(); ++i)
        cells << extentOf(table.cells[i], style, style.formatOfCell(table.shape, i), measure.font());
    QList<Extent> columns = columnExtents(cells, table.shape.columns.size(), style);
    // Longer words are broken, so that any column has room beside the first.
    for (Extent& column : columns)
        column.least = std::min(column.least, std::floor(measure.width / 2));
    return columns;
}

/// The lines of each of a column's cells, set in the width of `measure`.
QList<Galley> setColumn(const Block& table, qsizetype column, const Measure& measure) {
    const PrintedText text(measure);
    QTextCursor cursor(text.document());
    QTextBlockFormat line;
    line.setAlignment(table.shape.columns[column]);
    for (qsizetype i = column; i < table.cells.size(); i += table.shape.columns.size()) {
        if (i > column)
            cursor.insertBlock();
        const QTextCharFormat base = measure.style.formatOfCell(table.shape, i);
        cursor.setBlockFormat(line);
        cursor.setBlockCharFormat(base);
        amendRuns(cursor, {}, table.cells[i], measure.style, base);
    }
    text.layOut();
    QList<Galley> cells;
    for (QTextBlock block = text.document()->begin(); block.isValid(); block = block.next())
        cells << text.linesOf(block);
    return cells;
}

Galley setColumns(const Block& table, const QList<qsizetype>& chosen, const QList<Extent>& extents,
                  const Measure& measure) {
    const double padding = measure.style.cellPadding();
    const QList<double> widths = columnWidths(extents, measure.width);
    QList<Galley> rows(table.cells.size() / table.shape.columns.size());
    double left = 0;
    for (qsizetype i = 0; i < chosen.size(); left += widths[i++]) {
        const QList<Galley> cells =
            setColumn(table, chosen[i], measure.narrowed(measure.width - widths[i] + 2 * padding));
        for (qsizetype row = 0; row < rows.size(); ++row)
            rows[row].place(cells.value(row), {left + padding, padding});
    }

    Galley galley;
    for (Galley& row : rows) {
        const bool isHeader = galley.height == 0;
        row.height = std::ceil(row.height + padding);
        // A page ends within a row only if the row is tall.
        const bool isShort = row.height < measure.tallest / 4;
        if (isShort)
            row = row.keptWithNext();
        row.tie(0);
        row.slugs.append({QRectF(0, row.height - 0.5, 0, 0), isHeader});
        if (isHeader)
            row.shades.append({QRectF(0, 0, measure.width, row.height), measure.style.colour("chip"), 6});
        else
            row.shades.append({QRectF(0, row.height - 1, measure.width, 1), measure.style.colour("line")});
        if (isHeader && isShort)
            galley.headers.append({0, row.height, 0});
        galley.append(row, 0);
    }
    for (Galley::Header& header : galley.headers)
        header.tableBottom = galley.height;
    return galley;
}

} // namespace

Galley setTable(const Block& table, const Measure& measure) {
    if (table.shape.columns.isEmpty())
        return {};
    Measure fitted = measure;
    QList<Extent> all = extentsOfColumns(table, fitted);
    while (leastWidthOf(all) > fitted.width && fitted.style.size > smallestTableText) {
        --fitted.style.size;
        all = extentsOfColumns(table, fitted);
    }

    Galley galley;
    qsizetype next = 1;
    do {
        QList<qsizetype> chosen{0};
        QList<Extent> extents{all[0]};
        while (next < all.size() && (chosen.size() == 1 || leastWidthOf(extents) + all[next].least <= fitted.width)) {
            extents << all[next];
            chosen << next++;
        }
        galley.append(setColumns(table, chosen, extents, fitted), galley.height > 0 ? measure.style.size : 0);
    } while (next < all.size());
    return galley;
}

} // namespace parlor::app
