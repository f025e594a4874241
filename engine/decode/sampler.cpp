#include "engine/decode/sampler.h"

#include "engine/base/fail.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace parlor {
namespace {

using Candidate = Sampler::Candidate;

constexpr auto isLikelier = [](const Candidate& a, const Candidate& b) {
    return a.weight != b.weight ? a.weight > b.weight : a.token < b.token;
};

double totalWeight(std::span<const Candidate> candidates) {
    double total = 0;
    for (const Candidate& candidate : candidates)
        total += candidate.weight;
    return total;
}

[[noreturn]] void refuseLogits() {
    fail("The model's output is not a number (NaN or infinity). Its file may be damaged: download it again.");
}

std::uint64_t splitMix(std::uint64_t x) {
    x += 0x9E3779B97F4A7C15U;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9U;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBU;
    return x ^ (x >> 31);
}

} // namespace

void checkSampling(const Sampling& sampling) {
    const auto check = [](std::string_view name, double value, double least, double most) {
        if (!(value >= least && value <= most))
            fail("The {} is {:g}, but must be from {:g} to {:g}.", name, value, least, most);
    };
    check("temperature", sampling.temperature, 0, 100);
    check("top-k", sampling.topK, 0, std::numeric_limits<int>::max());
    check("top-p", sampling.topP, 0, 1);
    check("min-p", sampling.minP, 0, 1);
    check("repeat penalty", sampling.repeatPenalty, 0.01F, 100);
    check("penalties' window", sampling.repeatLastN, -1, std::numeric_limits<int>::max());
    check("presence penalty", sampling.presencePenalty, -100, 100);
    check("frequency penalty", sampling.frequencyPenalty, -100, 100);
}

double randomAt(std::uint64_t seed, std::uint64_t position) {
    return static_cast<double>(splitMix(splitMix(seed) ^ position) >> 11) * 0x1p-53;
}

std::span<const Candidate> Sampler::candidates(std::span<float> logits, std::span<const Token> history,
                                               const Sampling& sampling) {
    penalize(logits, history, sampling);
    const bool greedy = sampling.temperature == 0;
    keepLargest(logits, greedy ? 1 : sampling.topK > 0 ? sampling.topK : logits.size());
    const auto likeliest = std::ranges::min_element(candidates_, isLikelier);
    if (likeliest == candidates_.end() || std::isinf(likeliest->weight))
        refuseLogits();

    for (const float peak = likeliest->weight; Candidate & candidate : candidates_)
        candidate.weight = greedy ? 1 : std::exp((candidate.weight - peak) / sampling.temperature);
    const double total = totalWeight(candidates_);

    // Each filter keeps a run of the likeliest, so the cheap cuts can come first and leave little to sort. The tokens
    // under the second cut weigh less, all together, than the tail that top-p drops.
    const double tail = (1 - sampling.topP) * total;
    const auto least = std::max(sampling.minP, static_cast<float>(tail / static_cast<double>(candidates_.size() + 1)));
    std::erase_if(candidates_, [least](const Candidate& c) { return c.weight < least || c.weight == 0; });
    std::ranges::sort(candidates_, isLikelier);

    std::size_t kept = 1;
    for (double sum = candidates_[0].weight; kept < candidates_.size() && sum < total - tail; ++kept)
        sum += candidates_[kept].weight;
    return std::span(candidates_).first(kept);
}

Token Sampler::pick(std::span<const Candidate> candidates, double random) {
    double remaining = random * totalWeight(candidates);
    for (const Candidate& candidate : candidates) {
        remaining -= candidate.weight;
        if (remaining < 0)
            return candidate.token;
    }
    return candidates.back().token;
}

void Sampler::penalize(std::span<float> logits, std::span<const Token> history, const Sampling& sampling) {
    if (sampling.repeatPenalty == 1 && sampling.presencePenalty == 0 && sampling.frequencyPenalty == 0)
        return;
    if (sampling.repeatLastN >= 0)
        history = history.last(std::min<std::size_t>(history.size(), sampling.repeatLastN));
    recent_.assign(history.begin(), history.end());
    std::ranges::sort(recent_);
    for (auto first = recent_.begin(); first != recent_.end();) {
        const auto end = std::upper_bound(first, recent_.end(), *first);
        float& logit = logits[*first];
        logit = logit > 0 ? logit / sampling.repeatPenalty : logit * sampling.repeatPenalty;
        logit -= sampling.presencePenalty + sampling.frequencyPenalty * static_cast<float>(end - first);
        first = end;
    }
}

void Sampler::keepLargest(std::span<const float> logits, std::size_t count) {
    constexpr std::size_t chunk = 64;
    float bar = -std::numeric_limits<float>::infinity();
    const auto trim = [&] {
        const auto last = candidates_.begin() + static_cast<std::ptrdiff_t>(count - 1);
        std::ranges::nth_element(candidates_, last, isLikelier);
        bar = last->weight;
        candidates_.resize(count);
    };

    candidates_.clear();
    for (std::size_t first = 0; first < logits.size(); first += chunk) {
        const auto some = logits.subspan(first, std::min(chunk, logits.size() - first));
        // Most chunks have nothing over the bar, which this loop finds in a few vector steps. NaN is never under it.
        std::int32_t under = 0;
        for (const float logit : some)
            under += static_cast<std::int32_t>(logit <= bar);
        if (under == static_cast<std::int32_t>(some.size()))
            continue;
        for (std::size_t i = 0; i < some.size(); ++i) {
            if (std::isnan(some[i]))
                refuseLogits();
            if (some[i] > bar)
                candidates_.push_back({static_cast<Token>(first + i), some[i]});
        }
        if (candidates_.size() >= 2 * count)
            trim();
    }
    if (candidates_.size() > count)
        trim();
}

} // namespace parlor
