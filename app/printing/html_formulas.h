#pragma once

#include "app/content/block.h"
#include "app/printing/outlines.h"

#include <set>

namespace parlor::app {

/// Writes formulas as SVG, laid out as in the window. MathML would depend on the reader's fonts, and Chromium's lacks
/// blackboard letters, boxes and aligned columns.
class HtmlFormulas {
public:
    /// For a run that has been typeset. Its source goes with it unseen, to be copied, found and read aloud.
    QString markupOf(const Run& run);
    /// The glyphs that those refer to.
    QString definitions();

private:
    QString markupOf(const maths::Mark& mark);

    Outlines outlines_;
    std::set<std::uint32_t> glyphs_;
};

} // namespace parlor::app
