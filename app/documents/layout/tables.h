#pragma once

#include "app/documents/layout/lines.h"

namespace parlor::app::layout {

/// Marks the first glyph after each divider, however narrow the gap.
void markCells(Lines& lines, const std::vector<Divider>& dividers);

/// The lines and their notes. A table is known by its ruled boxes, or else by columns that line up. The page's rules
/// are in ascending order of y.
QString withTables(const Lines& lines, const Page& page);

} // namespace parlor::app::layout
