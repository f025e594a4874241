#pragma once

#include "app/content/block.h"

namespace parlor::app {

/// A block for each line of what a person typed, with every character kept. Code is told from prose by its backticks
/// or its fences, which count as code too.
Blocks typedLines(const QString& text);

} // namespace parlor::app
