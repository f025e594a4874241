#include "app/content/embeds/table_columns.h"

#include "app/content/embeds/placeholders.h"

#include <QFontMetricsF>
#include <QTextBoundaryFinder>
#include <cmath>

namespace parlor::app {
namespace {

/// In ems. Sooner than squeeze a column of sentences further, the table goes past its room.
constexpr double narrowestProse = 7;

Extent totalOf(const QList<Extent>& columns) {
    Extent total;
    for (const Extent& column : columns) {
        total.least += column.least;
        total.most += column.most;
    }
    return total;
}

} // namespace

Extent extentOf(const Runs& runs, const TextStyle& style, const QTextCharFormat& base, const QFont& font) {
    Extent extent;
    double word = 0;
    double line = 0;
    const auto add = [&](double width) {
        extent.least = std::max(extent.least, word += width);
        extent.most = std::max(extent.most, line += width);
    };
    for (const Run& run : runs) {
        const QTextCharFormat format = style.formatOf(run, base);
        if (run.typeset) {
            add(Placeholders::fullWidthOf(format));
            continue;
        }
        const QFontMetricsF metrics(format.font().resolve(font));
        QTextBoundaryFinder breaks(QTextBoundaryFinder::Line, run.text);
        for (qsizetype from = 0, to = 0; (to = breaks.toNextBoundary()) > 0; from = to) {
            const QString piece = run.text.mid(from, to - from);
            add(metrics.horizontalAdvance(piece));
            // Scripts without spaces break between any two letters, but a hyphen or a slash is part of its word.
            if (piece.back().isSpace() || (to < run.text.size() && piece.back().unicode() > 0x7F))
                word = 0;
            if (piece.back() == QChar::LineSeparator)
                line = 0;
        }
    }
    return extent;
}

QList<Extent> columnExtents(const QList<Extent>& cells, qsizetype columns, const TextStyle& style) {
    const double padding = 2 * style.cellPadding() + 2;
    const double prose = narrowestProse * style.size;
    QList<Extent> extents(columns, {padding, padding});
    for (qsizetype i = 0; i < cells.size(); ++i) {
        const auto [word, line] = cells[i];
        Extent& column = extents[i % columns];
        column.least = std::max(column.least, std::ceil(std::max(word, std::min(line, prose))) + padding);
        column.most = std::max(column.most, std::ceil(line) + padding);
    }
    return extents;
}

double leastWidthOf(const QList<Extent>& columns) {
    return totalOf(columns).least;
}

QList<double> columnWidths(const QList<Extent>& columns, double room) {
    const Extent total = totalOf(columns);
    const double spare = std::floor(room) - total.least;
    const double wanting = total.most - total.least;
    QList<double> widths;
    for (const auto& [least, most] : columns) {
        double width = least;
        if (spare > wanting)
            width = most + (spare - wanting) * most / total.most;
        else if (spare > 0)
            width += (most - least) * spare / wanting;
        widths << std::floor(width);
    }
    return widths;
}

} // namespace parlor::app
