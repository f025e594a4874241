#include "app/documents/pdf/visibility.h"

#include <cmath>

namespace parlor::app::pdf {
namespace {

/// The limit on glyphs times patches. A page with more is a map or a plot.
constexpr std::size_t mostComparisons = 100'000'000;
constexpr Colour paper{1, 1, 1};

bool looksAlike(const std::optional<Colour>& first, const std::optional<Colour>& second) {
    return first && second &&
           std::ranges::equal(*first, *second, [](double one, double other) { return std::abs(one - other) < 0.02; });
}

/// A rule through a letter hides nothing.
bool spans(const QRectF& box, const layout::Glyph& glyph) {
    return std::min(box.width(), box.height()) > glyph.size / 4 &&
           (glyph.angle % 180 == 0 ? box.height() : box.width()) > glyph.size / 2;
}

/// Word processors print a highlight as a box of a pure colour, about as high as the line.
bool isHighlight(const Patch& patch, const layout::Glyph& glyph) {
    constexpr std::array markers{Colour{1, 1, 0}, Colour{0, 1, 0}, Colour{0, 1, 1}, Colour{1, 0, 1}};
    return glyph.angle == 0 && spans(patch.box, glyph) && patch.box.height() < 1.6 * glyph.size &&
           std::ranges::any_of(markers, [&](const Colour& marker) { return looksAlike(marker, patch.colour); });
}

/// Also notes a highlight.
bool isSeen(layout::Glyph& glyph, const Ink& ink, const std::vector<Patch>& patches) {
    for (std::size_t i = patches.size(); i-- > 0;) {
        const Patch& patch = patches[i];
        if (!patch.box.contains(glyph.middle))
            continue;
        const bool isOver = i >= ink.patchesBefore;
        // Text recognition puts a scan's words over it or under it, in any colour.
        if (patch.isPicture)
            return true;
        if (isOver && patch.isSolid && spans(patch.box, glyph))
            return false;
        glyph.look.highlighted |= isHighlight(patch, glyph);
        if (isOver || glyph.isInvisible)
            continue;
        if (!looksAlike(ink.colour, patch.colour))
            return true;
        if (patch.isSolid && spans(patch.box, glyph))
            return false;
    }
    return !glyph.isInvisible && !looksAlike(ink.colour, paper);
}

} // namespace

std::optional<Colour> colourOf(const std::vector<double>& numbers) {
    if (numbers.size() == 1)
        return Colour{numbers[0], numbers[0], numbers[0]};
    if (numbers.size() == 3)
        return Colour{numbers[0], numbers[1], numbers[2]};
    if (numbers.size() != 4)
        return std::nullopt;
    const double light = 1 - numbers[3];
    return Colour{(1 - numbers[0]) * light, (1 - numbers[1]) * light, (1 - numbers[2]) * light};
}

void dropUnseenText(Canvas& canvas) {
    layout::Glyphs& glyphs = canvas.page.glyphs;
    if (canvas.patches.size() == Canvas::mostPatches || glyphs.size() * canvas.patches.size() > mostComparisons)
        return;
    layout::Glyphs seen;
    for (std::size_t i = 0; i < glyphs.size(); ++i)
        if (isSeen(glyphs[i], canvas.inks[i], canvas.patches) || glyphs[i].text == u" ")
            seen.push_back(std::move(glyphs[i]));
    canvas.hasHiddenText |= seen.size() < glyphs.size();
    glyphs = std::move(seen);
    canvas.inks.clear();
}

} // namespace parlor::app::pdf
