#include "engine/drafting/draft_model.h"

#include "engine/base/fail.h"

#include <algorithm>
#include <cmath>

namespace parlor {

CacheOptions DraftModel::cacheBeside(const CacheOptions& main) {
    // A step of a reply may have to read a batch, which should not be felt.
    constexpr std::size_t batch = 64;
    return {.capacity = std::min(main.capacity, longestContext), .batch = batch, .type = main.type, .snapshotBytes = 0};
}

DraftModel::DraftModel(Pipeline& model, const CacheOptions& main, std::string name)
    : model_(model), name_(std::move(name)), cache_(model.makeCache(cacheBeside(main))),
      logits_(model.spec().vocabulary) {
    cache_.setSinks(4);
}

bool DraftModel::follow(std::span<const Token> text, const std::stop_token& stop) {
    const auto known = [&](Token token) { return static_cast<std::size_t>(token) < logits_.size() ? token : 0; };
    std::size_t kept = 0;
    if (skipped_ < text.size()) {
        const auto read = text.first(text.size() - 1).subspan(skipped_);
        kept = cache_.reachable(std::ranges::mismatch(read, tokens_, {}, known).in1 - read.begin());
    }
    if (kept == 0 || text.size() - skipped_ - kept > cache_.options().capacity) {
        skipped_ = text.size() - std::min(text.size(), cache_.options().capacity);
        kept = 0;
    }
    cache_.rewind(kept);
    tokens_.resize(kept);
    std::ranges::transform(text.subspan(skipped_ + kept), std::back_inserter(tokens_), known);
    certain_ = tokens_.size();

    if (tokens_.size() - kept <= cache_.options().batch)
        return true;
    read(cache_.options().batch, {}, stop);
    return false;
}

std::optional<DraftModel::Guess> DraftModel::guess(const Sampling& sampling, double random,
                                                   const std::stop_token& stop) try {
    if (!read(tokens_.size() - cache_.length(), logits_, stop))
        return std::nullopt;
    if (cache_.length() == certain_ && !cache_.rewindsWithinBatch())
        cache_.takeSnapshot(certain_);
    const Token token = sampler_.choose(logits_, tokens_, sampling, random);
    tokens_.push_back(token);
    return Guess{token, std::exp(sampler_.odds(logits_, token, 0).chosen.logProbability)};
} catch (const FileChanged&) {
    throw;
} catch (const Error& error) {
    fail("The draft model {} failed. {}", name_, error.what());
}

bool DraftModel::read(std::size_t count, std::span<float> logits, const std::stop_token& stop) {
    const Segment segment{&cache_, std::span(tokens_).subspan(cache_.length(), count), logits};
    if (!model_.run({&segment, 1}, threads_, stop))
        return false;
    cache_.commit(count);
    return true;
}

} // namespace parlor
