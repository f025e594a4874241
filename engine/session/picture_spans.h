#pragma once

#include "engine/base/interval.h"
#include "engine/base/token.h"
#include "engine/device/operands.h"

#include <span>
#include <vector>

namespace parlor {

/// Placeholder tokens that stand for some rows of one tile. The tokens alone would not tell two pictures apart.
struct PictureSpan {
    std::size_t position = 0;
    std::uint64_t tile = 0;
    Interval rows = {}; ///< All of the tile's, unless the context had no room for some.
    std::size_t tileRows = 0;
    std::size_t columns = 0; ///< Of the tile's grid of tokens, if the model turns them by their place in it. Else 0.

    Interval positions() const { return {position, position + rows.size()}; }
    bool operator==(const PictureSpan&) const = default;
};

/// The spans, in order, that are left once a gap is cut out of their prompt, at their places among `tokens`. Those are
/// the prompt without that gap, though its text may be split otherwise.
std::vector<PictureSpan> placeSpans(std::span<const PictureSpan> spans, Interval gap, std::span<const Token> tokens,
                                    Token placeholder);

/// The first position at which two lists differ; SIZE_MAX for none.
std::size_t firstDifference(std::span<const PictureSpan> some, std::span<const PictureSpan> others);

/// Where RoPE has these positions, if a tile has moved them. A grid takes only as many places as its longer side.
void findRotaryPositions(std::span<const PictureSpan> spans, Interval positions, std::vector<RotaryPosition>& found);

} // namespace parlor
