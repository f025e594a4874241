#include "engine/drafting/drafter.h"

#include <algorithm>

namespace parlor {

CacheOptions Drafter::cacheBeside(const CacheOptions& main) {
    // A step of a reply may have to read a batch, which should not be felt.
    constexpr std::size_t batch = 64;
    return {.capacity = std::min(main.capacity, longestContext), .batch = batch, .type = main.type, .snapshotBytes = 0};
}

Drafter::Drafter(Pipeline& network)
    : network_(network), shortlist_(network.spec().vocabulary), logits_(network.spec().vocabulary) {}

bool Drafter::follow(std::span<const Token> text, const std::stop_token& stop) {
    if (!catchUp(text, stop))
        return false;
    shortlist_.follow(text);
    latest_.clear();
    for (const Token token : text.last(std::min(text.size(), longestContext)))
        latest_.push_back(known(token));
    return true;
}

std::optional<Drafter::Guess> Drafter::guess(const Sampling& sampling, double random, const std::stop_token& stop) {
    if (!predict(latest_.back(), logits_, stop))
        return std::nullopt;
    const Token token = sampler_.choose(logits_, latest_, sampling, random);
    latest_.push_back(token);
    return Guess{token, sampler_.leadOf(token, logits_, sampling, random)};
}

bool Drafter::run(Segment segment, const std::stop_token& stop) {
    segment.shortlist = shortlist_.groups();
    return network_.run({&segment, 1}, threads_, stop);
}

} // namespace parlor
