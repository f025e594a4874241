#include "app/content/embeds/formulas_in_line.h"

#include <QTextBlock>

namespace parlor::app {

QList<FormulaInLine> formulasIn(const QTextBlock& block) {
    QList<FormulaInLine> formulas;
    for (auto each = block.begin(); !each.atEnd(); ++each) {
        const QTextFragment fragment = each.fragment();
        const QTextCharFormat format = fragment.charFormat();
        for (int i = 0; Placeholders::isFormula(format) && i < fragment.length(); ++i) {
            const int inBlock = fragment.position() + i - block.position();
            const QTextLine line = block.layout()->lineForTextPosition(inBlock);
            if (!line.isValid())
                continue;
            const PlacedFormula placed = Placeholders::place(block, format);
            const double start = line.cursorToX(inBlock);
            const double left = line.cursorToX(inBlock + 1) < start ? start - placed.size.width() : start;
            formulas.append(
                {placed, Placeholders::sourceOf(format), fragment.position() + i, line.lineNumber(),
                 QPointF(left, Placeholders::baselineOf(line, format) + placed.top),
                 format.hasProperty(QTextFormat::ForegroundBrush) ? format.foreground().color() : QColor()});
        }
    }
    return formulas;
}

} // namespace parlor::app
