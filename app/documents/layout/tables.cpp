#include "app/documents/layout/tables.h"

#include "app/documents/layout/signs.h"

#include <QRegularExpression>

#include <cmath>
#include <map>

namespace parlor::app::layout {
namespace {

constexpr std::size_t mostColumns = 100;
constexpr std::size_t mostRows = 500;
/// In points. Lines that are nearer are one border, and a taller box is a frame around the page's text.
constexpr double border = 4;
constexpr double tallestCell = 300;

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
QString writtenRow(const Row& row, const Row& columns) {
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

QString byAlignment(std::span<const Line> lines) {
    QString text;
    std::vector<Row> rows;
    std::ranges::transform(lines, std::back_inserter(rows), rowOf);
    for (std::size_t start = 0, end = 1; start < rows.size(); start = end++) {
        while (rows[start].size() > 1 && end < rows.size() && rows[end].size() > 1 && lines[end].y < lines[end - 1].y &&
               lines[end - 1].y - lines[end].y < 4 * lines[end].size)
            ++end;
        const Row columns = columnsOf(std::span(rows).subspan(start, end - start));
        for (std::size_t i = start; i < end; ++i) {
            addLine(text, writtenRow(rows[i], columns));
            addLine(text, lines[i].notes.join(u'\n'));
        }
    }
    return text;
}

/// A line of text in a ruled box.
struct Boxed {
    QString text;
    double y = 0;
    double left = -INFINITY;
    double right = INFINITY;
    double low = -INFINITY;
    double high = INFINITY;
};

/// Empty unless all of the line is in boxes.
std::vector<Boxed> boxesOf(const Line& line, const Page& page) {
    const double y = line.y + 0.3 * line.size;
    std::vector<double> xs;
    for (const Divider& divider : page.dividers)
        if (line.angle == 0 && divider.low < y && divider.high > y)
            xs.push_back(divider.x);
    std::vector<Boxed> boxes;
    for (const Cell& cell : xs.size() < 2 ? Row() : cellsOf(line)) {
        Boxed& box = boxes.emplace_back(Boxed{cell.text, y});
        const double middle = (cell.left + cell.right) / 2;
        for (const double x : xs)
            (x < middle ? box.left : box.right) = x < middle ? std::max(box.left, x) : std::min(box.right, x);
        // An underline does not reach across the box.
        for (const Rule& rule : rulesBetween(page.rules, y - tallestCell, y + tallestCell))
            if (rule.left < box.left + border && rule.right > box.left + 2 * border &&
                rule.right > std::min(box.right - border, cell.right + border))
                (rule.y < y ? box.low : box.high) = rule.y < y ? rule.y : std::min(box.high, rule.y);
        if (!(box.high - box.low < tallestCell) || std::isinf(box.right))
            return {};
    }
    return boxes;
}

/// Whether the lines between two rules are rows of their own, and not cells that wrap. They are in descending order.
bool areRows(const std::vector<Boxed*>& band, bool hasRuledRows) {
    static const QRegularExpression number(R"(^\P{L}*$)");
    std::map<long, QStringList> columns;
    for (const Boxed* box : band)
        columns[std::lround(box->left)] << box->text;
    std::size_t stacks = 0;
    qsizetype shortest = std::ssize(band);
    bool goesOn = false;
    for (const auto& [left, texts] : columns) {
        if (texts.filter(number).size() > 1)
            return true;
        stacks += texts.size() > 1 ? 1 : 0;
        shortest = std::min(shortest, texts.size());
        goesOn |= std::any_of(texts.begin() + 1, texts.end(), [&](const QString& text) {
            return !text.isEmpty() && text[0].isLower() && (texts[0].contains(u' ') || texts[0].endsWith(u'-'));
        });
    }
    return stacks > 1 && !goesOn && (!hasRuledRows || shortest > 2);
}

/// Many tables have no rules between their rows.
void splitBands(std::vector<Boxed>& boxes) {
    std::map<std::pair<long, long>, std::vector<Boxed*>> bands;
    for (Boxed& box : boxes)
        bands[{std::lround(box.low), std::lround(box.high)}].push_back(&box);
    for (const auto& [place, band] : bands) {
        // A table with few bands has rules only under its head and over its totals, and not between its rows.
        if (!areRows(band, bands.size() > 2))
            continue;
        for (std::size_t start = 0, end = 0; start < band.size(); start = end) {
            while (end < band.size() && band[start]->y - band[end]->y < border)
                ++end;
            for (std::size_t i = start; i < end; ++i) {
                band[i]->high = start > 0 ? band[start - 1]->low : band[i]->high;
                band[i]->low = end < band.size() ? (band[start]->y + band[end]->y) / 2 : band[i]->low;
            }
        }
    }
}

/// The borders along one side of a table.
class Borders {
public:
    Borders(const std::vector<Boxed>& boxes, double Boxed::* first, double Boxed::* second) {
        for (const Boxed& box : boxes)
            places_.insert(places_.end(), {box.*first, box.*second});
        std::ranges::sort(places_);
        places_.erase(
            std::unique(places_.begin(), places_.end(), [](double kept, double next) { return next - kept < border; }),
            places_.end());
    }

    std::size_t spaces() const { return places_.size() - 1; }
    std::size_t indexOf(double place) const { return std::ranges::upper_bound(places_, place) - places_.begin() - 1; }

private:
    std::vector<double> places_;
};

/// With merged cells as in the other formats. Empty if the boxes are no table.
QString byBoxes(std::vector<Boxed> boxes) {
    std::ranges::stable_sort(boxes, std::greater(), &Boxed::y);
    splitBands(boxes);
    const Borders across(boxes, &Boxed::left, &Boxed::right);
    const Borders up(boxes, &Boxed::low, &Boxed::high);
    if (across.spaces() < 2 || up.spaces() < 2 || across.spaces() > mostColumns || up.spaces() > mostRows)
        return {};
    std::vector<QStringList> rows(up.spaces(), QStringList(static_cast<qsizetype>(across.spaces())));
    for (const Boxed& box : boxes) {
        const std::size_t column = std::min(across.indexOf(box.left), across.spaces() - 1);
        const std::size_t lowest = std::min(up.indexOf(box.low), up.spaces() - 1);
        for (std::size_t row = lowest; row < std::max(up.indexOf(box.high), lowest + 1); ++row) {
            addLine(rows[row][column], box.text);
            for (std::size_t merged = column + 1; merged < across.indexOf(box.right); ++merged)
                if (rows[row][merged].isEmpty())
                    rows[row][merged] = "←";
        }
    }
    QString text;
    for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
        for (QString& cell : *row)
            cell = withWordsJoined(cell).replace(u'\n', u' ');
        if (!row->join("").isEmpty())
            addLine(text, tableRow(*row));
    }
    return text;
}

} // namespace

void markCells(Lines& lines, const std::vector<Divider>& dividers) {
    for (Line& line : lines) {
        for (const Divider& divider : dividers) {
            if (line.angle != 0 || divider.x < line.left || divider.x > line.right || divider.low > line.y ||
                divider.high < line.y + line.size / 2)
                continue;
            const auto next = std::ranges::find_if(
                line.glyphs, [&](const Glyph& glyph) { return glyph.right > divider.x && glyph.text != u" "; });
            if (next != line.glyphs.end() && next->left > divider.x - 0.5)
                next->startsCell = true;
        }
    }
}

QString withTables(const Lines& lines, const Page& page) {
    QString text;
    std::size_t done = 0;
    for (std::size_t start = 0, end = 0; start < lines.size(); start = ++end) {
        std::vector<Boxed> boxes;
        QStringList notes;
        for (; end < lines.size(); ++end) {
            const std::vector<Boxed> more = boxesOf(lines[end], page);
            if (more.empty())
                break;
            boxes.insert(boxes.end(), more.begin(), more.end());
            notes << lines[end].notes;
        }
        if (const QString table = boxes.empty() ? QString() : byBoxes(boxes); !table.isEmpty()) {
            addLine(text, byAlignment(std::span(lines).subspan(done, start - done)));
            addLine(text, table);
            addLine(text, notes.join(u'\n'));
            done = end;
        }
    }
    addLine(text, byAlignment(std::span(lines).subspan(done)));
    return text;
}

} // namespace parlor::app::layout
