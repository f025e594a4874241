#include "engine/session/picture_spans.h"

#include <algorithm>

namespace parlor {

std::vector<PictureSpan> placeSpans(std::span<const PictureSpan> spans, Interval gap, std::span<const Token> tokens,
                                    Token placeholder) {
    std::vector<PictureSpan> placed;
    auto next = tokens.begin();
    for (const PictureSpan& span : spans) {
        const Interval all = span.positions();
        const Interval beforeGap{all.begin, gap.size() > 0 ? std::min(all.end, gap.begin) : all.end};
        const Interval afterGap{gap.size() > 0 ? std::max(all.begin, gap.end) : all.end, all.end};
        for (const Interval kept : {beforeGap, afterGap}) {
            if (kept.begin >= kept.end)
                continue;
            next = std::find(next, tokens.end(), placeholder);
            PictureSpan& part = placed.emplace_back(span);
            part.position = next - tokens.begin();
            part.rows = {kept.begin - all.begin, kept.end - all.begin};
            next += static_cast<std::ptrdiff_t>(kept.size());
        }
    }
    return placed;
}

std::size_t firstDifference(std::span<const PictureSpan> some, std::span<const PictureSpan> others) {
    const auto [one, other] = std::ranges::mismatch(some, others);
    return std::min(one != some.end() ? one->position : SIZE_MAX, other != others.end() ? other->position : SIZE_MAX);
}

void findRotaryPositions(std::span<const PictureSpan> spans, Interval positions, std::vector<RotaryPosition>& found) {
    found.clear();
    if (spans.empty() || std::ranges::count(spans, 0U, &PictureSpan::columns) > 0)
        return;
    auto span = spans.begin();
    std::size_t lag = 0;
    for (std::size_t position = positions.begin; position < positions.end; ++position) {
        for (; span != spans.end() && span->positions().end <= position; ++span)
            lag += span->rows.size() -
                   std::min(span->rows.size(), std::max(span->columns, span->tileRows / span->columns));
        if (span == spans.end() || position < span->position) {
            found.push_back({position - lag});
            continue;
        }
        const std::size_t index = span->rows.begin + position - span->position;
        found.push_back(
            {.position = span->position - lag, .row = index / span->columns, .column = index % span->columns});
    }
}

} // namespace parlor
