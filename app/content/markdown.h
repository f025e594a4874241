#pragma once

#include "app/content/block.h"

namespace parlor::app {

/// GitHub's Markdown with maths. HTML stays text, and only http, https and mailto addresses become links.
Blocks parseMarkdown(const QString& markdown);

} // namespace parlor::app
