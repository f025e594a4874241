#pragma once

#include "app/documents/layout/lines.h"

/// What lies over a page's lines.
namespace parlor::app::layout {

/// Marks the glyphs that a rule goes through. The rules are in ascending order of y.
void markStruckText(Lines& lines, const std::vector<Rule>& rules);

/// Writes each answer into the line of its label. One that has no label becomes a note, with its name.
void addFields(Lines& lines, std::vector<Field> fields, std::vector<Note>& notes);

/// Gives each note to the nearest line. Returns them all if there is none.
QStringList addNotes(Lines& lines, const std::vector<Note>& notes);

} // namespace parlor::app::layout
