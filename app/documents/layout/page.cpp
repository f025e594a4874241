#include "app/documents/layout/page.h"

#include "app/documents/layout/order.h"
#include "app/documents/layout/overlays.h"
#include "app/documents/layout/signs.h"
#include "app/documents/layout/tables.h"

#include <cmath>

namespace parlor::app::layout {

QString textOf(Page page) {
    std::erase_if(page.rules, [](const Rule& rule) { return !std::isfinite(rule.y); });
    std::ranges::sort(page.rules, {}, &Rule::y);
    joinOverprints(page.glyphs);
    joinVowelMarks(page.glyphs);
    addUnderscores(page.glyphs, page.rules);
    bracketRoots(page.glyphs, page.rules);
    joinFractions(page.glyphs, page.rules);
    Lines lines = linesOf(page.glyphs);
    joinRows(lines);
    splitColumns(lines);
    sortBlocks(lines, page.box);
    markCells(lines, page.dividers);
    markStruckText(lines, page.rules);
    addFields(lines, page.fields, page.notes);
    QString text = addNotes(lines, page.notes).join(u'\n');

    addLine(text, withTables(lines, page));
    text.replace("\r\n", "\n").replace(u'\r', u'\n');
    text.removeIf([](QChar each) { return each.category() == QChar::Other_Control && each != u'\n' && each != u'\t'; });
    return withWordsJoined(text).trimmed();
}

} // namespace parlor::app::layout
