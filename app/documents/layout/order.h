#pragma once

#include "app/documents/layout/lines.h"

/// Nearly every program draws a page in the order of reading, columns included. So that order stands, except where the
/// page clearly shows another.
namespace parlor::app::layout {

/// Joins what stands in one row but was drawn apart, such as the answers printed onto a form.
void joinRows(Lines& lines);
/// Splits columns of running text that were drawn row by row.
void splitColumns(Lines& lines);
/// Puts a block after those above it, and after the column to its left.
void sortBlocks(Lines& lines, const QRectF& page);

} // namespace parlor::app::layout
