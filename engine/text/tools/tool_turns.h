#pragma once

#include "engine/text/tools/syntax.h"
#include "engine/text/turns.h"

namespace parlor {

/// Puts a conversation's calls and results in the shape that a family's template takes. `rendersCalls` is whether the
/// template reads a message's calls; if not, they are written into its content.
void adaptToolTurns(std::vector<Turn>& turns, const ToolSyntax& syntax, bool rendersCalls);

} // namespace parlor
