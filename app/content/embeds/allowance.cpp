#include "app/content/embeds/allowance.h"

#include "app/content/maths/typeset.h"

namespace parlor::app {
namespace {

void spend(double& area, Runs& runs) {
    for (qsizetype i = 0; i < runs.size(); ++i) {
        const maths::Typeset* typeset = runs.at(i).typeset.get();
        if (typeset != nullptr && typeset->area > area)
            runs[i].typeset = nullptr;
        else if (typeset != nullptr)
            area -= typeset->area;
    }
}

Block asText(const Block& table) {
    Block text{{.nesting = table.shape.nesting}};
    for (qsizetype i = 0; i < table.cells.size(); ++i) {
        if (i > 0)
            text.runs.append({i % table.shape.columns.size() == 0 ? QString(QChar::LineSeparator) : QString(" | ")});
        text.runs += table.cells[i];
    }
    return text;
}

} // namespace

Allowance Allowance::spentOn(Block& block) const {
    Allowance left = *this;
    if (block.shape.kind == Shape::Table && --left.tables < 0)
        block = asText(block);
    spend(left.formulaArea, block.runs);
    for (Runs& cell : block.cells)
        spend(left.formulaArea, cell);
    return left;
}

} // namespace parlor::app
