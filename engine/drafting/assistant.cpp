#include "engine/drafting/assistant.h"

#include <utility>

namespace parlor {

void Assistant::hear(Interval positions, std::span<const float> finalRows) {
    heard_ = finalRows.empty() ? 0 : positions.end;
    const auto last = finalRows.last(finalRows.empty() ? 0 : spec().finalWidth());
    row_.assign(last.begin(), last.end());
}

bool Assistant::catchUp(std::span<const Token> text, const std::stop_token& /*stop*/) {
    const std::size_t heard = std::exchange(heard_, 0);
    return heard > 0 && heard == mainCache_.length() && heard + 1 == text.size();
}

bool Assistant::predict(Token last, std::span<float> logits, const std::stop_token& stop) {
    return run({.cache = &mainCache_, .tokens = {&last, 1}, .logits = logits, .finalRows = row_, .mainRows = row_},
               stop);
}

} // namespace parlor
