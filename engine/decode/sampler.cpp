#include "engine/decode/sampler.h"

#include "engine/base/arithmetic.h"
#include "engine/base/fail.h"
#include "engine/kernels/kernels.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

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

/// Moves to the front, unsorted, a few more of the likeliest candidates than add up to `weight`. Returns how many.
std::size_t gatherLikeliest(std::span<Candidate> candidates, double weight) {
    std::size_t needed = 0;
    while (candidates.size() > 64) {
        const std::size_t half = candidates.size() / 2;
        std::ranges::nth_element(candidates, candidates.begin() + static_cast<std::ptrdiff_t>(half), isLikelier);
        if (const double likelier = totalWeight(candidates.first(half)); likelier >= weight) {
            candidates = candidates.first(half);
        } else {
            candidates = candidates.subspan(half);
            weight -= likelier;
            needed += half;
        }
    }
    return needed + candidates.size();
}

[[noreturn]] void refuseLogits() {
    fail("The model's output is not a number (NaN or infinity). Its file may be damaged: download it again.");
}

const Kernels& fastestKernels() {
    for (const Kernels* tuned : {avx512Kernels(), avx2Kernels(), neonKernels()})
        if (tuned != nullptr)
            return *tuned;
    return blasKernels();
}

std::uint64_t splitMix(std::uint64_t x) {
    x += 0x9E3779B97F4A7C15U;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9U;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBU;
    return x ^ (x >> 31);
}

/// Exponentially distributed, and above 0.
double waitOf(Token token, double random) {
    return -std::log(randomAt(std::bit_cast<std::uint64_t>(random), static_cast<std::uint64_t>(token)));
}

bool isUnfiltered(const Sampling& sampling) {
    return sampling.topK == 0 && sampling.topP == 1 && sampling.minP == 0;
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

void checkLogits(std::span<const float> logits) {
    if (!std::ranges::all_of(logits, [](float logit) { return std::isfinite(logit); }))
        refuseLogits();
}

double randomAt(std::uint64_t seed, std::uint64_t position) {
    return static_cast<double>(splitMix(splitMix(seed) ^ position) >> 11) * 0x1p-53;
}

Sampler::Sampler() : Sampler(fastestKernels()) {}

Token Sampler::choose(std::span<float> logits, std::span<const Token> history, const Sampling& sampling,
                      double random) {
    penalize(logits, history, sampling);
    // With no filter there are too many to pick from, so it is the last of the likeliest that add up to `random`.
    const Token token = isUnfiltered(sampling) ? filter(logits, sampling, random).back().token
                                               : pick(filter(logits, sampling, sampling.topP), random);
    for (const Candidate& before : penalized_)
        logits[before.token] = before.weight;
    return token;
}

float Sampler::leadOf(Token chosen, std::span<const float> logits, const Sampling& sampling, double random) {
    constexpr std::size_t rivals = 8;
    const double temperature = isUnfiltered(sampling) ? 0 : sampling.temperature;
    const auto scoreOf = [&](Token token) { return logits[token] - temperature * std::log(waitOf(token, random)); };
    const double own = scoreOf(chosen);
    rank(logits, rivals);
    double total = 1;
    for (const Candidate& rival : candidates_)
        total += rival.token == chosen ? 0 : std::exp(scoreOf(rival.token) - own);
    return static_cast<float>(1 / total);
}

Odds Sampler::odds(std::span<const float> logits, Token chosen, std::size_t alternatives) {
    const float peak = rank(logits, std::max<std::size_t>(alternatives, 1));
    const double logTotal = peak + std::log(sumOfWeights(logits, peak, 1));
    const auto entry = [&](Token token) { return Odds::Entry{token, static_cast<float>(logits[token] - logTotal)}; };
    Odds result{entry(chosen), {}};
    for (const Candidate& candidate : std::span(candidates_).first(std::min(alternatives, candidates_.size())))
        result.likeliest.push_back(entry(candidate.token));
    return result;
}

std::span<const Candidate> Sampler::candidates(std::span<float> logits, std::span<const Token> history,
                                               const Sampling& sampling) {
    penalize(logits, history, sampling);
    return filter(logits, sampling, sampling.topP);
}

std::span<const Candidate> Sampler::filter(std::span<const float> logits, const Sampling& sampling, double share) {
    if (sampling.temperature == 0) {
        rank(logits, 1);
        candidates_.front().weight = 1;
        return candidates_;
    }

    const float peak = rank(logits, std::max(sampling.topK, 1));
    const auto weigh = [&](std::size_t first) {
        for (Candidate& candidate : std::span(candidates_).subspan(first))
            candidate.weight = std::exp((candidate.weight - peak) / sampling.temperature);
    };
    const auto passes = [&](float weight) { return weight > 0 && weight >= sampling.minP; };
    double wanted = std::numeric_limits<double>::infinity();
    if (sampling.topK > 0) {
        weigh(0);
        wanted = share < 1 ? share * totalWeight(candidates_) : wanted;
    } else {
        // Each filter keeps a run of the likeliest, so tokens are taken a band of logits at a time until the run ends.
        wanted = share < 1 ? share * sumOfWeights(logits, peak, sampling.temperature) : wanted;
        candidates_.clear();
        float above = std::numeric_limits<float>::infinity();
        double sum = 0;
        for (float depth = 3;; depth += 2) {
            const std::size_t first = candidates_.size();
            const float below = peak - depth * sampling.temperature;
            addBand(logits, below, std::exchange(above, below));
            weigh(first);
            const auto band = std::span(candidates_).subspan(first);
            const double before = std::exchange(sum, sum + totalWeight(band));
            if (sum >= wanted)
                candidates_.resize(first + gatherLikeliest(band, wanted - before));
            if (sum >= wanted || candidates_.size() == logits.size() || !passes(std::exp(-depth)))
                break;
        }
        std::ranges::sort(candidates_, isLikelier);
    }

    std::size_t kept = 1;
    for (double sum = 1; kept < candidates_.size() && sum < wanted && passes(candidates_[kept].weight); ++kept)
        sum += candidates_[kept].weight;
    return std::span(candidates_).first(kept);
}

Token Sampler::pick(std::span<const Candidate> candidates, double random) {
    Token first = candidates.front().token;
    double soonest = std::numeric_limits<double>::infinity();
    for (const Candidate& candidate : candidates) {
        if (const double wait = waitOf(candidate.token, random) / candidate.weight; wait < soonest) {
            soonest = wait;
            first = candidate.token;
        }
    }
    return first;
}

void Sampler::penalize(std::span<float> logits, std::span<const Token> history, const Sampling& sampling) {
    penalized_.clear();
    if (sampling.repeatPenalty == 1 && sampling.presencePenalty == 0 && sampling.frequencyPenalty == 0)
        return;
    if (sampling.repeatLastN >= 0)
        history = history.last(std::min<std::size_t>(history.size(), sampling.repeatLastN));
    recent_.assign(history.begin(), history.end());
    std::ranges::sort(recent_);
    for (auto first = recent_.begin(); first != recent_.end();) {
        const auto end = std::upper_bound(first, recent_.end(), *first);
        float& logit = logits[*first];
        penalized_.push_back({*first, logit});
        logit = logit > 0 ? logit / sampling.repeatPenalty : logit * sampling.repeatPenalty;
        logit -= sampling.presencePenalty + sampling.frequencyPenalty * static_cast<float>(end - first);
        first = end;
    }
}

float Sampler::rank(std::span<const float> logits, std::size_t count) {
    keepLargest(logits, count);
    std::ranges::sort(candidates_, isLikelier);
    if (candidates_.empty() || std::isinf(candidates_.front().weight))
        refuseLogits();
    return candidates_.front().weight;
}

void Sampler::addBand(std::span<const float> logits, float from, float until) {
    constexpr std::size_t chunk = 32;
    const auto isInBand = [=](float logit) {
        return static_cast<int>(logit >= from) & static_cast<int>(logit < until);
    };
    for (std::size_t first = 0; first < logits.size(); first += chunk) {
        const auto some = logits.subspan(first, std::min(chunk, logits.size() - first));
        int found = 0;
        for (const float logit : some)
            found += isInBand(logit);
        for (std::size_t i = 0; found > 0; ++i) {
            if (isInBand(some[i]) != 0) {
                candidates_.push_back({static_cast<Token>(first + i), some[i]});
                --found;
            }
        }
    }
}

double Sampler::sumOfWeights(std::span<const float> logits, float peak, float temperature) const {
    constexpr std::size_t lanes = 16;
    alignas(64) std::array<float, 1024> scores{};
    const float scale = std::min(1 / temperature, std::numeric_limits<float>::max());
    double sum = 0;
    for (std::size_t first = 0; first < logits.size(); first += scores.size()) {
        const auto some = logits.subspan(first, std::min(scores.size(), logits.size() - first));
        const std::size_t padded = divideUp(some.size(), lanes) * lanes;
        std::ranges::transform(some, scores.begin(), [=](float logit) { return (logit - peak) * scale; });
        std::fill(scores.begin() + some.size(), scores.begin() + padded, -std::numeric_limits<float>::infinity());
        float zero = 0;
        sum += kernels_.exponentiate(scores.data(), padded, zero);
    }
    return sum;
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
