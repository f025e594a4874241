#include "app/documents/layout/overlays.h"

#include "app/documents/layout/signs.h"

#include <cmath>

namespace parlor::app::layout {
namespace {

/// Where an answer goes.
struct Place {
    Line* line = nullptr;
    double x = 0;
    double distance = INFINITY;

    void offer(Line& candidate, double at, double howFar) {
        if (howFar < distance)
            *this = {&candidate, at, howFar};
    }
};

// With y growing up the page, a rectangle's bottom() is its upper edge.
Place placeOf(const Field& field, Lines& lines, const std::vector<std::vector<Cell>>& labels) {
    const QRectF& box = field.box;
    Place before;
    Place after;
    Place over;
    Place under;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        Line& line = lines[i];
        const double middle = line.y + 0.3 * line.size;
        if (line.angle != 0 || middle < box.top() - 2 * line.size || middle > box.bottom() + 2 * line.size)
            continue;
        const bool isInRow = middle > box.top() - 0.1 * line.size && middle < box.bottom() + 0.1 * line.size;
        // Of several rows beside a tall field, the first has the label.
        const double depth = std::abs(std::max(box.center().y(), box.bottom() - line.size) - middle);
        for (const Cell& label : labels[i]) {
            const bool startsWithIt = std::abs(label.left - box.left()) < line.size;
            const bool isAcross = label.left < box.right() && label.right > box.left();
            if (isInRow && label.left < box.left() - 0.5 * line.size)
                before.offer(line, box.left(), std::max(box.left() - label.right, 0.0) + 10 * depth);
            else if (isInRow && !isAcross)
                after.offer(line, box.left(), label.left - box.right() + 10 * depth);
            else if (isAcross && !field.isCheckBox)
                (middle > box.center().y() ? over : under)
                    .offer(line, label.right, std::abs(middle - box.center().y()) + (startsWithIt ? 0 : line.size));
            else if (isInRow)
                after.offer(line, box.left(), 0);
        }
    }
    if (field.isCheckBox)
        return before.distance < after.distance ? before : after;
    return before.line != nullptr ? before : over.line != nullptr ? over : under.line != nullptr ? under : after;
}

} // namespace

void markStruckText(Lines& lines, const std::vector<Rule>& rules) {
    for (Line& line : lines) {
        for (const Rule& rule : rulesBetween(rules, line.y - 0.2 * line.size, line.y + 0.8 * line.size)) {
            // A rule that is much longer than the line belongs to a drawing.
            if (line.angle != 0 || rule.left < line.left - line.size || rule.right > line.right + line.size)
                continue;
            for (Glyph& glyph : line.glyphs) {
                const double height = (rule.y - glyph.y) / glyph.size;
                const double middle = (glyph.left + glyph.right) / 2;
                glyph.look.struck |= height > 0.15 && height < 0.5 && middle > rule.left && middle < rule.right &&
                                     !glyph.text.startsWith(u"\\frac");
            }
        }
    }
}

void addFields(Lines& lines, std::vector<Field> fields, std::vector<Note>& notes) {
    std::vector<std::vector<Cell>> labels;
    for (std::size_t i = 0; i < lines.size() && !fields.empty(); ++i)
        labels.push_back(cellsOf(lines[i]));
    std::ranges::stable_sort(fields, {}, [](const Field& field) { return field.box.left(); });
    for (const Field& field : fields) {
        const Place place = placeOf(field, lines, labels);
        if (place.line == nullptr) {
            notes.push_back({field.box, labelled(field.name.isEmpty() ? "Field" : field.name, field.value)});
            continue;
        }
        // An answer closes up to the text before it. A box spans its place, so that it stays with the nearer text.
        Line& line = *place.line;
        double left = -INFINITY;
        for (const Glyph& glyph : line.glyphs)
            left = (glyph.left + glyph.right) / 2 <= place.x ? std::max(left, glyph.right) : left;
        left = field.isCheckBox || std::isinf(left) ? place.x : left;
        const double right = field.isCheckBox ? field.box.right() : left;
        const Glyph before{" ", left, left, line.y, line.size};
        const Glyph after{" ", right, right, line.y, line.size};
        line.add({before, {field.value.simplified(), left, right, line.y, line.size}, after});
    }
}

QStringList addNotes(Lines& lines, const std::vector<Note>& notes) {
    QStringList unplaced;
    for (const Note& note : notes) {
        Place nearest;
        for (Line& line : lines) {
            const double across = std::max({line.left - note.box.right(), note.box.left() - line.right, 0.0});
            // It follows the text that it covers, or else the line above it.
            const double up = line.y - note.box.top();
            nearest.offer(line, 0, across / 4 + (up > -line.size / 2 ? std::abs(up) : -4 * up));
        }
        (nearest.line != nullptr ? nearest.line->notes : unplaced) << note.text;
    }
    return unplaced;
}

} // namespace parlor::app::layout
