#pragma once

#include "app/content/document_writer.h"

/// The lines of the piece of code that starts at the block `first`, once they are laid out. They scroll within the
/// message's own document, so that a selection can run from prose to any character of them.
namespace parlor::app {

/// With the padding of its card.
double widthOfCode(const Blocks& blocks, qsizetype first, const DocumentWriter& writer);

/// Puts the lines `offset` to the left of their margin, and lets the cursor reach their ends. That needs no layout, and
/// lasts until a line's next.
void shiftCode(const Blocks& blocks, qsizetype first, const DocumentWriter& writer, double offset);

} // namespace parlor::app
