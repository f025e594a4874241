#include "app/documents/layout/page.h"

#include "app/documents/layout/order.h"
#include "app/documents/layout/overlays.h"
#include "app/documents/layout/signs.h"

#include <QRegularExpression>
#include <QSet>

#include <cmath>

namespace parlor::app::layout {
namespace {

using Row = std::vector<Cell>;

/// A bullet, an item's number or a check box belongs to the text after it.
Row rowOf(const Line& line) {
    static const QRegularExpression marker(R"(^([•◦▪●○■‣☐☒]|\(?(\d{1,2}|[a-z]|[ivx]+)[.)])$)");
    Row row = cellsOf(line);
    if (row.size() > 1 && marker.match(row[0].text).hasMatch() && row[1].left - row[0].right < 3 * line.size) {
        row[1] = {row[0].text + u' ' + row[1].text, row[0].left, row[1].right};
        row.erase(row.begin());
    }
    return row;
}

bool overlaps(const Cell& first, const Cell& second) {
    return first.left < second.right && second.left < first.right;
}

/// Where the columns of a table lie, by its fullest rows. Empty if the rows do not line up.
Row columnsOf(std::span<const Row> rows) {
    constexpr std::size_t mostColumns = 100;
    const Row& fullest = *std::ranges::max_element(rows, {}, &Row::size);
    Row columns = fullest;
    for (const Row& row : rows)
        for (std::size_t i = 0; i < row.size() && row.size() == fullest.size(); ++i)
            columns[i] = {{}, std::min(columns[i].left, row[i].left), std::max(columns[i].right, row[i].right)};
    if (columns.size() > mostColumns || std::ranges::adjacent_find(columns, overlaps) != columns.end())
        return {};
    for (const Row& row : rows)
        for (const Cell& cell : row)
            if (columns.size() < mostColumns &&
                std::ranges::none_of(columns, [&](const Cell& column) { return overlaps(column, cell); }))
                columns.insert(std::ranges::upper_bound(columns, cell.left, {}, &Cell::left), cell);
    return rows.size() > 1 && columns.size() > 2 ? columns : Row();
}

/// In a table, an empty cell keeps its place.
QString written(const Row& row, const Row& columns) {
    QStringList texts(std::ssize(columns));
    for (const Cell& cell : row) {
        const auto column = std::ranges::find_if(columns, [&](const Cell& each) { return overlaps(each, cell); });
        if (column == columns.end())
            texts << cell.text;
        else
            texts[column - columns.begin()] += u' ' + cell.text;
    }
    return columns.empty() ? texts.join(u'\t') : tableRow(texts);
}

/// A word that is broken at the end of a line loses its hyphen, unless the page has it with one elsewhere.
QString withWordsJoined(const QString& text) {
    static const QRegularExpression compound(R"((?<!\p{L})(?=(\p{L}++-\p{L}++)))");
    static const QRegularExpression broken(R"((?<!\p{L})(\p{L}++)[-‐]\n(\p{L}++))");
    if (!text.contains(u"-\n") && !text.contains(u"‐\n"))
        return text;
    QSet<QString> compounds;
    for (const QRegularExpressionMatch& match : compound.globalMatch(text))
        compounds << match.captured(1).toLower();
    QString joined;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : broken.globalMatch(text)) {
        const QString start = match.captured(1);
        const QString end = match.captured(2);
        const bool isInChain = (match.capturedStart() > 0 && text[match.capturedStart() - 1] == u'-') ||
                               QStringView(text).sliced(match.capturedEnd()).startsWith(u'-');
        const bool keepsHyphen = start.size() == 1 || isInChain || start.back().isUpper() != end.front().isUpper() ||
                                 compounds.contains((start + u'-' + end).toLower());
        joined += text.mid(done, match.capturedStart() - done) + start + (keepsHyphen ? "-" : "") + end;
        done = match.capturedEnd();
    }
    return joined + text.mid(done);
}

} // namespace

QString textOf(Page page) {
    std::erase_if(page.rules, [](const Rule& rule) { return !std::isfinite(rule.y); });
    std::ranges::sort(page.rules, {}, &Rule::y);
    joinOverprints(page.glyphs);
    bracketRoots(page.glyphs, page.rules);
    joinFractions(page.glyphs, page.rules);
    Lines lines = linesOf(page.glyphs);
    joinRows(lines);
    splitColumns(lines);
    sortBlocks(lines, page.box);
    markStruckText(lines, page.rules);
    addFields(lines, page.fields, page.notes);
    QString text = addNotes(lines, page.notes).join(u'\n');

    std::vector<Row> rows;
    std::ranges::transform(lines, std::back_inserter(rows), rowOf);
    for (std::size_t start = 0, end = 1; start < rows.size(); start = end++) {
        while (rows[start].size() > 1 && end < rows.size() && rows[end].size() > 1 && lines[end].y < lines[end - 1].y &&
               lines[end - 1].y - lines[end].y < 4 * lines[end].size)
            ++end;
        const Row columns = columnsOf(std::span(rows).subspan(start, end - start));
        for (std::size_t i = start; i < end; ++i) {
            addLine(text, written(rows[i], columns));
            addLine(text, lines[i].notes.join(u'\n'));
        }
    }
    text.replace("\r\n", "\n").replace(u'\r', u'\n');
    text.removeIf([](QChar each) { return each.category() == QChar::Other_Control && each != u'\n' && each != u'\t'; });
    return withWordsJoined(text).trimmed();
}

} // namespace parlor::app::layout
