#include "engine/decode/draft_model.h"

#include <algorithm>
#include <cmath>

namespace parlor {

CacheOptions DraftModel::cacheBeside(const CacheOptions& main) {
    // A step of a reply may have to read a batch, which should not be felt.
    constexpr std::size_t batch = 64;
    return {.capacity = std::min(main.capacity, longestContext), .batch = batch, .type = main.type, .snapshotBytes = 0};
}

DraftModel::DraftModel(const Model& model, Workspace& workspace, const CacheOptions& main)
    : model_(model), workspace_(workspace), sequence_(model, cacheBeside(main)), logits_(model.spec.vocabulary) {
    sequence_.cache.setSinks(4);
}

bool DraftModel::follow(std::span<const Token> text, const std::stop_token& stop) {
    Cache& cache = sequence_.cache;
    const auto known = [&](Token token) { return static_cast<std::size_t>(token) < logits_.size() ? token : 0; };
    std::size_t kept = 0;
    if (skipped_ < text.size()) {
        const auto read = text.first(text.size() - 1).subspan(skipped_);
        kept = cache.reachable(std::ranges::mismatch(read, tokens_, {}, known).in1 - read.begin());
    }
    if (kept == 0 || text.size() - skipped_ - kept > cache.options().capacity) {
        skipped_ = text.size() - std::min(text.size(), cache.options().capacity);
        kept = 0;
    }
    cache.rewind(kept);
    tokens_.resize(kept);
    std::ranges::transform(text.subspan(skipped_ + kept), std::back_inserter(tokens_), known);
    certain_ = tokens_.size();

    if (tokens_.size() - kept <= cache.options().batch)
        return true;
    read(cache.options().batch, {}, stop);
    return false;
}

std::optional<DraftModel::Guess> DraftModel::guess(const Sampling& sampling, double random,
                                                   const std::stop_token& stop) {
    Cache& cache = sequence_.cache;
    if (!read(tokens_.size() - cache.length(), logits_, stop))
        return std::nullopt;
    if (cache.length() == certain_ && !cache.rewindsWithinBatch())
        cache.takeSnapshot(certain_);
    const Token token = sampler_.choose(logits_, tokens_, sampling, random);
    tokens_.push_back(token);
    return Guess{token, std::exp(sampler_.odds(logits_, token, 0).chosen.logProbability)};
}

bool DraftModel::read(std::size_t count, std::span<float> logits, const std::stop_token& stop) {
    const auto tokens = std::span(tokens_).subspan(sequence_.cache.length(), count);
    if (!forward(model_, sequence_, workspace_, {tokens, logits}, stop))
        return false;
    sequence_.cache.commit(count);
    return true;
}

} // namespace parlor
