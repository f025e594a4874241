#include "engine/drafting/prediction_layer.h"

#include <algorithm>

namespace parlor {

PredictionLayer::PredictionLayer(Pipeline& layer, const CacheOptions& main)
    : Drafter(layer), cache_(layer.makeCache(cacheBeside(main))), ownRow_(layer.spec().width) {
    cache_.setSinks(4);
}

void PredictionLayer::hear(Interval positions, std::span<const float> finalRows) {
    forgetPairsAfter(positions.begin);
    const std::size_t first = positions.end - finalRows.size() / spec().width;
    if (first != positions.begin || first < waiting_.begin || first > waiting_.end)
        waiting_.begin = first;
    rows_.resize((first - waiting_.begin) * spec().width);
    rows_.insert(rows_.end(), finalRows.begin(), finalRows.end());
    waiting_.end = positions.end;
    dropWaiting(waiting_.size() - std::min(waiting_.size(), wantedRows()));
}

bool PredictionLayer::catchUp(std::span<const Token> text, const std::stop_token& stop) {
    if (waiting_.size() == 0 || waiting_.end + 1 != text.size())
        return false;
    // Only their keys and values are worked out, which costs too little to spread over several steps.
    for (const std::size_t batch = cache_.options().batch;;) {
        const auto next = text.subspan(waiting_.begin + 1, std::min(batch, waiting_.size()));
        tokens_.assign(next.begin(), next.end());
        if (waiting_.size() <= batch)
            return true;
        if (!readPairs(batch, {}, stop))
            return false;
    }
}

bool PredictionLayer::predict(Token last, std::span<float> logits, const std::stop_token& stop) {
    if (waiting_.size() > 0)
        return readPairs(waiting_.size(), logits, stop);
    if (!run({.cache = &cache_, .tokens = {&last, 1}, .logits = logits, .finalRows = ownRow_, .mainRows = ownRow_},
             stop))
        return false;
    cache_.commit(1);
    return true;
}

bool PredictionLayer::readPairs(std::size_t count, std::span<float> logits, const std::stop_token& stop) {
    if (!run({.cache = &cache_,
              .tokens = tokens_,
              .logits = logits,
              .finalRows = logits.empty() ? std::span<float>() : ownRow_,
              .mainRows = std::span(rows_).first(count * spec().width)},
             stop))
        return false;
    cache_.commit(count);
    for (std::size_t pair = 0; pair < count; ++pair)
        pairPositions_.push_back(waiting_.begin + pair + 1);
    dropWaiting(count);
    return true;
}

void PredictionLayer::dropWaiting(std::size_t count) {
    rows_.erase(rows_.begin(), rows_.begin() + static_cast<std::ptrdiff_t>(count * spec().width));
    waiting_.begin += count;
}

void PredictionLayer::forgetPairsAfter(std::size_t position) {
    // The pair at `position` itself is the one that the latest guesses began with. It is stale only after an edit.
    const auto later = std::ranges::upper_bound(pairPositions_, position);
    pairPositions_.resize(cache_.reachable(later - pairPositions_.begin()));
    cache_.rewind(pairPositions_.size());
}

} // namespace parlor
