#include "app/documents/sheets/workbook.h"

#include "app/documents/omissions.h"
#include "app/documents/refusal.h"
#include "app/documents/text/markup.h"

namespace parlor::app {

QString uncalculated(const QString& formula) {
    return labelled("Not calculated", formula.isEmpty() ? formula : u'=' + formula);
}

void Workbook::refuseForItsCells() {
    throw Refusal(Refusal::tr("It has more than %L1 cells. Attach a part of it.").arg(mostCells));
}

void Workbook::count(qsizetype characters) {
    if (++cells_ > mostCells)
        refuseForItsCells();
    characters_ += characters;
    checkLength(characters_);
}

QString Workbook::cell(int row, int column) const {
    const auto found = sheet_.rows.find(row);
    return found != sheet_.rows.end() && found->second.cells.contains(column) ? found->second.cells.at(column)
                                                                              : QString();
}

void Workbook::setCell(int row, int column, const QString& text) {
    if (QStringView(text).trimmed().isEmpty())
        return;
    if (row >= mostRows || column >= mostColumns)
        throw Refusal(Refusal::tr("It has a sheet of more than %L1 rows or %L2 columns. Attach a part of it.")
                          .arg(mostRows)
                          .arg(mostColumns));
    count(text.size());
    sheet_.rows[row].cells[column] = text;
}

void Workbook::addComment(int row, int column, const QString& author, const QString& text) {
    const QString line = commentLine(author, cell(row, column).left(2 * longestSubject), text);
    count(line.size());
    addLine(sheet_.rows[row].comments, line);
}

void Workbook::link(int row, int column, const QString& target) {
    if (!target.isEmpty())
        setCell(row, column, marked(cell(row, column), {.link = target}));
}

void Workbook::merge(const CellRange& range) {
    count(0);
    sheet_.merged << range;
}

void Workbook::hideRow(int row) {
    if (sheet_.rows.contains(row))
        sheet_.hiddenRows.insert(row);
}

void Workbook::hideColumns(int first, int count) {
    sheet_.hiddenColumns |= ~std::bitset<mostColumns>() >> (mostColumns - std::clamp(count, 0, mostColumns)) << first;
}

std::map<int, int> Workbook::shownColumns() {
    std::set<int> used;
    for (const auto& [number, row] : sheet_.rows)
        if (!sheet_.hiddenRows.contains(number))
            for (const auto& [column, text] : row.cells)
                used.insert(column);
    // A merged cell shows even if its first row is hidden.
    for (const CellRange& range : std::as_const(sheet_.merged))
        if (!cell(range.top, range.left).isEmpty())
            used.insert(range.left);
    std::map<int, int> shown;
    for (const int column : used)
        if (!sheet_.hiddenColumns[column])
            shown.emplace(column, static_cast<int>(shown.size()));
    omissions_.add(Omission::HiddenColumn, static_cast<int>(used.size() - shown.size()));
    omissions_.add(Omission::HiddenRow, static_cast<int>(sheet_.hiddenRows.size()));
    return shown;
}

// As in any other table, each row repeats the text, so that it can be read alone.
void Workbook::fillMerged(const CellRange& range, const std::map<int, int>& columns) {
    const QString text = cell(range.top, range.left);
    if (text.isEmpty())
        return;
    const auto first = columns.lower_bound(range.left);
    for (auto row = sheet_.rows.find(range.top); row != sheet_.rows.end() && row->first <= range.bottom; ++row) {
        count(0);
        for (auto column = first; column != columns.end() && column->first <= range.right; ++column) {
            if (column != first)
                count(0);
            row->second.cells[column->first] = column == first ? text : QStringLiteral("←");
        }
    }
}

void Workbook::writeRows(const std::map<int, int>& columns) {
    int last = -1;
    bool followsGap = false;
    for (const auto& [number, row] : sheet_.rows) {
        followsGap |= last >= 0 && number > last + 1;
        last = number;
        if (sheet_.hiddenRows.contains(number))
            continue;
        QStringList cells;
        for (const auto& [column, text] : row.cells) {
            if (const auto place = columns.find(column); place != columns.end()) {
                cells.resize(place->second);
                cells << text;
            }
        }
        // Empty rows often part two tables.
        if (!cells.isEmpty())
            addLine(text_, (std::exchange(followsGap, false) ? "\n" : "") + tableRow(cells));
        addLine(text_, row.comments);
    }
}

void Workbook::finishSheet(const QString& name, const QString& drawings) {
    const std::map<int, int> columns = shownColumns();
    for (const CellRange& range : std::as_const(sheet_.merged))
        fillMerged(range, columns);
    addLine(text_, (text_.isEmpty() ? "" : "\n") + labelled("Sheet", name.simplified()));
    writeRows(columns);
    addLine(text_, drawings);
    sheet_ = {};
}

} // namespace parlor::app
