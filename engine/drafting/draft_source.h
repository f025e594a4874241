#pragma once

#include "engine/base/token.h"
#include "engine/decode/sampling.h"
#include "engine/drafting/draft_costs.h"

#include <algorithm>
#include <span>
#include <stop_token>
#include <utility>
#include <vector>

namespace parlor {

struct DraftRequest {
    std::span<const Token> text;
    std::size_t most;
    DraftCosts costs;
    const Sampling& sampling;
    std::uint64_t seed;
    std::uint64_t position; ///< In the reply, of the token after the text.
    int threads;
    const std::stop_token& stop;
    std::size_t picturesEnd = 0; ///< The position after the text's last picture.
};

/// Guesses at a reply's next tokens, for the model to check in one batch.
struct Draft {
    /// With the token before it, this is the largest batch that the kernels run as they do one token.
    static constexpr std::size_t longest = 7;

    std::vector<Token> tokens = {};
    double speedUp = 1;      ///< As its source expects.
    std::size_t guesses = 0; ///< That a drafter made for it, whether or not they were kept.
};

/// Guesses for one reply, whose text only grows. It learns how often it is right, and offers only what should save
/// time.
class DraftSource {
public:
    DraftSource() = default;
    virtual ~DraftSource() = default;
    DraftSource(const DraftSource&) = delete;
    DraftSource& operator=(const DraftSource&) = delete;

    /// Sources are asked from the cheapest on. Each replaces the draft so far if it can do better.
    virtual void improve(const DraftRequest& request, Draft& draft) = 0;
};

/// How often each kind of a source's guesses has been right of late.
class HitRates {
public:
    /// Rising thresholds divide the guesses into kinds, and there is a first rate for each kind. A rate follows about
    /// the latest `memory` guesses of its kind.
    HitRates(std::vector<double> thresholds, std::vector<double> rates, double memory)
        : thresholds_(std::move(thresholds)), rates_(std::move(rates)), memory_(memory) {}

    double rateAt(double strength) const { return rates_[kindOf(strength)]; }

    /// Notes the next guess after the text.
    void expect(Token token, double strength) { expected_.push_back({token, kindOf(strength)}); }

    /// Compares the guesses with what the text has gained since the last call, and returns how many were right.
    std::size_t score(std::span<const Token> text) {
        const std::span<const Token> written = text.subspan(std::exchange(scored_, text.size()));
        std::size_t hits = 0;
        for (; hits < std::min(written.size(), expected_.size()); ++hits) {
            const bool isHit = expected_[hits].token == written[hits];
            double& rate = rates_[expected_[hits].kind];
            rate += ((isHit ? 1 : 0) - rate) / memory_;
            if (!isHit)
                break;
        }
        expected_.clear();
        return hits;
    }

private:
    struct Expected {
        Token token;
        std::size_t kind;
    };

    std::size_t kindOf(double strength) const {
        return std::ranges::upper_bound(thresholds_, strength) - thresholds_.begin();
    }

    std::vector<double> thresholds_;
    std::vector<double> rates_;
    double memory_;
    std::vector<Expected> expected_;
    std::size_t scored_ = 0;
};

} // namespace parlor
