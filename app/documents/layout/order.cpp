#include "app/documents/layout/order.h"

#include <cmath>
#include <functional>
#include <span>

namespace parlor::app::layout {
namespace {

/// Sorting compares all pairs, so it has a limit. A page beyond it is a map or a plot, which has no order anyway.
constexpr std::size_t mostCompared = 3000;

double overlap(double left, double right, double otherLeft, double otherRight) {
    return std::min(right, otherRight) - std::max(left, otherLeft);
}

/// Whether one line follows another as the lines of a paragraph do.
bool follows(const Line& upper, const Line& lower, double leading = 1.45) {
    const double drop = upper.y - lower.y;
    return upper.angle == lower.angle && drop > 0 && drop < leading * std::max(upper.size, lower.size) &&
           overlap(upper.left, upper.right, lower.left, lower.right) > 0;
}

/// Whether it is as long as a line of running text.
bool isLong(const Line& line) {
    return line.right - line.left > 15 * line.size && line.glyphs.size() > 30;
}

bool isLabel(const Line& line) {
    const auto last =
        std::find_if(line.glyphs.rbegin(), line.glyphs.rend(), [](const Glyph& glyph) { return glyph.text != u" "; });
    return last->text == u":" || last->text == u"_" || last->text == u"：";
}

/// A blank to write on does not count.
bool collides(const Line& line, const Line& other) {
    return std::ranges::any_of(line.glyphs, [&](const Glyph& glyph) {
        const double middle = (glyph.left + glyph.right) / 2;
        return middle > other.left && middle < other.right && !QStringView(u" _.…").contains(glyph.text);
    });
}

/// The columns of running text among some rows start at the same places, and go on in the middle of sentences.
bool isRunningText(const std::vector<std::vector<Cell>>& rows) {
    for (std::size_t column = 0; column < rows[0].size(); ++column) {
        qsizetype spaces = 0;
        std::size_t continued = 0;
        for (const std::vector<Cell>& row : rows) {
            spaces += row[column].text.count(u' ');
            continued += !row[column].text.isEmpty() && row[column].text[0].isLower() ? 1 : 0;
        }
        if (spaces < 3 * std::ssize(rows) || 2 * continued < rows.size() - 1)
            return false;
    }
    return true;
}

/// Appends the part of each line that starts between two places.
void addColumn(Lines& to, std::span<const Line> lines, double from, double until) {
    for (const Line& line : lines) {
        Glyphs part;
        std::ranges::copy_if(line.glyphs, std::back_inserter(part),
                             [&](const Glyph& glyph) { return glyph.left >= from && glyph.left < until; });
        std::ranges::move(linesOf(part), std::back_inserter(to));
    }
}

struct Block {
    std::span<Line> lines;
    double left = INFINITY;
    double right = -INFINITY;
    bool isPlaced = false;

    double top() const { return lines.front().y; }
    double bottom() const { return lines.back().y; }
    bool isColumn() const {
        return lines.size() >= 3 && isLong(lines[1]) && std::ranges::none_of(lines[1].glyphs, [](const Glyph& glyph) {
                   return !glyph.text.isEmpty() &&
                          (glyph.text[0].direction() == QChar::DirR || glyph.text[0].direction() == QChar::DirAL);
               });
    }
};

bool comesBefore(const Block& first, const Block& second) {
    if (first.lines[0].angle != 0 || second.lines[0].angle != 0)
        return false;
    if (overlap(first.left, first.right, second.left, second.right) > 0)
        return first.bottom() > second.top();
    return first.right < second.left && overlap(first.bottom(), first.top(), second.bottom(), second.top()) > 0 &&
           first.isColumn() && second.isColumn();
}

} // namespace

void joinRows(Lines& lines) {
    if (lines.size() > mostCompared)
        return;
    std::vector<bool> inParagraph(lines.size());
    for (std::size_t i = 1; i < lines.size(); ++i)
        if (follows(lines[i - 1], lines[i]))
            inParagraph[i - 1] = inParagraph[i] = true;

    for (std::size_t i = 1; i < lines.size(); ++i) {
        const Line& stray = lines[i];
        Line* nearest = nullptr;
        double least = INFINITY;
        for (std::size_t j = 0; j < i; ++j) {
            Line& line = lines[j];
            if (line.glyphs.empty() || line.angle != stray.angle || std::abs(line.y - stray.y) > 0.6 * line.size)
                continue;
            const double gap = -overlap(line.left, line.right, stray.left, stray.right) / line.size;
            const bool touches = gap < 0.3;
            const bool isLevel = std::abs(line.y - stray.y) < 0.4 * line.size;
            const bool isAnswer = isLabel(line) && line.left < stray.left && !(isLong(stray) && inParagraph[i]);
            const bool areApart = !inParagraph[i] && !inParagraph[j] && !(isLong(line) && isLong(stray));
            if ((touches || (isLevel && (isAnswer || areApart))) && gap < least && !collides(line, stray))
                std::tie(nearest, least) = std::pair(&line, gap);
        }
        if (nearest != nullptr)
            nearest->add(std::exchange(lines[i].glyphs, {}));
    }
    std::erase_if(lines, [](const Line& line) { return line.glyphs.empty(); });
}

void splitColumns(Lines& lines) {
    Lines split;
    for (std::size_t start = 0, end = 1; start < lines.size(); start = end++) {
        std::vector<std::vector<Cell>> rows{cellsOf(lines[start])};
        const std::vector<Cell> first = rows[0];
        const double indent = 3 * lines[start].size;
        std::vector<double> edges{-INFINITY};
        for (std::size_t column = 1; column < first.size(); ++column)
            edges.push_back(first[column].left - std::min(indent, (first[column].left - first[column - 1].right) / 2));
        // A column may be shorter than the others, or have a gap between paragraphs.
        for (; first.size() > 1 && end < lines.size() && lines[end].y < lines[end - 1].y &&
               lines[end - 1].y - lines[end].y < 2.5 * lines[end].size;
             ++end) {
            std::vector<Cell> cells = cellsOf(lines[end]);
            const auto fits = [&](const Cell& cell) {
                const auto next = std::ranges::upper_bound(edges, cell.left);
                return std::abs(cell.left - first[next - edges.begin() - 1].left) < indent &&
                       (next == edges.end() || cell.right < first[next - edges.begin()].left);
            };
            if (!std::ranges::all_of(cells, fits))
                break;
            if (cells.size() == first.size())
                rows.push_back(std::move(cells));
        }
        const std::span<const Line> run = std::span(lines).subspan(start, end - start);
        if (rows.size() < 3 || !isRunningText(rows)) {
            split.insert(split.end(), run.begin(), run.end());
            continue;
        }
        for (std::size_t column = 1; column < edges.size(); ++column) {
            edges[column] = INFINITY;
            for (const std::vector<Cell>& row : rows)
                edges[column] = std::min(edges[column], row[column].left - 0.5 * lines[start].size);
        }
        edges.push_back(INFINITY);
        for (std::size_t column = 0; column + 1 < edges.size(); ++column)
            addColumn(split, run, edges[column], edges[column + 1]);
    }
    lines = std::move(split);
}

void sortBlocks(Lines& lines, const QRectF& page) {
    std::vector<Block> blocks;
    for (std::size_t start = 0, end = 1; start < lines.size(); start = end++) {
        while (end < lines.size() && follows(lines[end - 1], lines[end], 2.2))
            ++end;
        Block& block = blocks.emplace_back(Block{std::span(lines).subspan(start, end - start)});
        for (const Line& line : block.lines)
            std::tie(block.left, block.right) =
                std::pair(std::min(block.left, line.left), std::max(block.right, line.right));
    }
    if (blocks.size() > mostCompared)
        return;
    // Headers and footers are often drawn together, before the body or after it.
    const double margin = page.height() / 12;
    std::ranges::stable_sort(blocks, {}, [&](const Block& block) {
        return block.lines[0].angle != 0                 ? 0
               : block.bottom() > page.bottom() - margin ? -1
               : block.top() < page.top() + margin       ? 1
                                                         : 0;
    });

    std::vector<const Block*> order;
    const std::function<void(Block&)> place = [&](Block& block) {
        if (std::exchange(block.isPlaced, true))
            return;
        for (Block& other : blocks)
            if (!other.isPlaced && comesBefore(other, block))
                place(other);
        order.push_back(&block);
    };
    std::ranges::for_each(blocks, place);
    Lines sorted;
    for (const Block* block : order)
        std::ranges::move(block->lines, std::back_inserter(sorted));
    lines = std::move(sorted);
}

} // namespace parlor::app::layout
