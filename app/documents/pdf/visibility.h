#pragma once

#include "app/documents/pdf/canvas.h"

namespace parlor::app::pdf {

/// The colour that one, three or four numbers set, as grey, RGB or CMYK.
std::optional<Colour> colourOf(const std::vector<double>& numbers);

/// Drops the glyphs that a viewer does not show: covered ones, those in the colour of their ground, and invisible ones
/// that are not the text of a scan. Where it cannot tell, it keeps them. Marks those on a highlight.
void dropUnseenText(Canvas& canvas);

} // namespace parlor::app::pdf
