#pragma once

#include "app/content/embeds/placeholders.h"

namespace parlor::app {

/// Where a text document's layout has put a formula.
struct FormulaInLine {
    PlacedFormula placed;
    QString source;
    /// In the document.
    int position;
    /// Which of its block's lines it is on.
    int line;
    /// Its top left, from that of its block.
    QPointF corner;
    /// Invalid for that of the text.
    QColor ink;
};

/// Of a block that has been laid out.
QList<FormulaInLine> formulasIn(const QTextBlock& block);

} // namespace parlor::app
