#include "engine/stages/pipeline.h"

#include <algorithm>

namespace parlor {

std::vector<std::unique_ptr<CacheStore>> Pipeline::makeStores(const CacheOptions& options) const {
    std::vector<std::unique_ptr<CacheStore>> stores;
    stores.reserve(stages_.size());
    for (const auto& stage : stages_)
        stores.push_back(stage->makeCaches(options));
    return stores;
}

bool Pipeline::run(std::span<const Segment> segments, int threads, const std::stop_token& stop) {
    staged_.clear();
    hidden_.clear();
    std::size_t logitCount = 0;
    for (const Segment& segment : segments) {
        const std::size_t position =
            spec_.readsMainCaches() ? segment.cache->length() - 1 : segment.cache->stage(segment.tokens.size()).begin;
        hidden_.insert(hidden_.end(), segment.mainRows.begin(), segment.mainRows.end());
        staged_.push_back({.store = nullptr,
                           .tokens = segment.tokens,
                           .position = position,
                           .capacity = segment.cache->options().capacity,
                           .logitRows = segment.logits.size() / spec_.vocabulary,
                           .isDraft = segment.isDraft,
                           .isLong = segment.isLong,
                           .finalRows = segment.finalRows,
                           .pictures = segment.pictures});
        logitCount += segment.logits.size();
    }
    // One product gives all the logits, so they need one place. As a rule, the first segment's own will do.
    const bool isShared = logitCount > segments.front().logits.size();
    allLogits_.resize(isShared ? logitCount : 0);
    const std::span<float> logits = isShared ? allLogits_ : segments.front().logits;

    for (std::size_t stage = 0; stage < stages_.size(); ++stage) {
        for (std::size_t index = 0; index < segments.size(); ++index) {
            const Cache& cache = *segments[index].cache;
            staged_[index].store = spec_.readsMainCaches() ? &cache.lastStore() : &cache.store(stage);
        }
        const bool isLast = stage + 1 == stages_.size();
        const StagedBatch batch{staged_, isLast ? logits : std::span<float>(), threads, segments.front().shortlist};
        if (!stages_[stage]->run(batch, hidden_, stop))
            return false;
    }

    for (std::size_t index = 0, first = 0; isShared && index < segments.size(); ++index) {
        const std::span<float> own = segments[index].logits;
        std::ranges::copy(logits.subspan(std::exchange(first, first + own.size()), own.size()), own.begin());
    }
    return true;
}

void Pipeline::finish() {
    for (const auto& stage : stages_)
        stage->finish();
}

std::size_t Pipeline::bestBatch(std::size_t promptTokens, std::size_t most) const {
    for (const auto& stage : stages_)
        most = stage->bestBatch(promptTokens, most);
    return most;
}

} // namespace parlor
