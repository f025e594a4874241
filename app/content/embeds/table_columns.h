#pragma once

#include "app/content/run_writer.h"

namespace parlor::app {

/// The width that a cell or a column needs for its widest word, and for its longest line.
struct Extent {
    double least = 0;
    double most = 0;
};

Extent extentOf(const Runs& runs, const TextStyle& style, const QTextCharFormat& base, const QFont& font);
/// With their padding, from the cells row by row.
QList<Extent> columnExtents(const QList<Extent>& cells, qsizetype columns, const TextStyle& style);
double leastWidthOf(const QList<Extent>& columns);
/// Whole pixels, which fill `room` and go past it if they must.
QList<double> columnWidths(const QList<Extent>& columns, double room);

} // namespace parlor::app
