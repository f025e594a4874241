#pragma once

#include "engine/text/tools/syntax.h"
#include "engine/text/turns.h"

namespace parlor {

/// Puts a conversation's calls and results in the shape that a family's template takes. `rendersCalls` is whether the
/// template reads a message's calls; if not, they are written into its content.
void adaptToolTurns(std::vector<Turn>& turns, const ToolSyntax& syntax, bool rendersCalls);

/// For a template that has no place for a picture in a result: those of a run of results move to a turn of the user's
/// after it. `sign` stands for each.
void moveResultPictures(std::vector<Turn>& turns, std::string_view sign);

} // namespace parlor
