#include "engine/drafting/draft_model.h"

#include <algorithm>

namespace parlor {

DraftModel::DraftModel(Pipeline& model, const CacheOptions& main)
    : Drafter(model), cache_(model.makeCache(cacheBeside(main))) {
    cache_.setSinks(4);
}

bool DraftModel::catchUp(std::span<const Token> text, const std::stop_token& stop) {
    const auto asKnown = [this](Token token) { return known(token); };
    std::size_t kept = 0;
    const std::size_t earliest = std::min(picturesEnd_, text.size() - 1);
    if (earliest <= skipped_ && skipped_ < text.size()) {
        const auto read = text.first(text.size() - 1).subspan(skipped_);
        kept = cache_.reachable(std::ranges::mismatch(read, tokens_, {}, asKnown).in1 - read.begin());
    }
    if (kept == 0 || text.size() - skipped_ - kept > cache_.options().capacity) {
        skipped_ = std::max(earliest, text.size() - std::min(text.size(), cache_.options().capacity));
        kept = 0;
    }
    cache_.rewind(kept);
    tokens_.resize(kept);
    std::ranges::transform(text.subspan(skipped_ + kept), std::back_inserter(tokens_), asKnown);
    certain_ = tokens_.size();

    if (tokens_.size() - kept <= cache_.options().batch)
        return true;
    read(cache_.options().batch, {}, stop);
    return false;
}

bool DraftModel::predict(Token last, std::span<float> logits, const std::stop_token& stop) {
    if (cache_.length() == tokens_.size())
        tokens_.push_back(last);
    if (!read(tokens_.size() - cache_.length(), logits, stop))
        return false;
    if (cache_.length() == certain_ && !cache_.rewindsWithinBatch())
        cache_.takeSnapshot(certain_);
    return true;
}

bool DraftModel::read(std::size_t count, std::span<float> logits, const std::stop_token& stop) {
    if (!run({&cache_, std::span(tokens_).subspan(cache_.length(), count), logits}, stop))
        return false;
    cache_.commit(count);
    return true;
}

} // namespace parlor
