#pragma once

#include "engine/decode/draft_costs.h"
#include "engine/decode/draft_model.h"

#include <array>

namespace parlor {

/// Guesses a reply's next tokens, from repetitions in the text or from a draft model, for the main model to check in
/// one batch. It learns how often each kind of guess is right, and offers only as many as should save time.
class Drafter {
public:
    /// With the token before it, this is the largest batch that the kernels run as they do one token.
    static constexpr std::size_t longestDraft = 7;

    struct Request {
        std::span<const Token> text;
        std::size_t most;
        DraftCosts costs;
        const Sampling& sampling;
        std::uint64_t seed;
        std::uint64_t position; ///< In the reply, of the token after the text.
        const std::stop_token& stop;
    };

    /// For one reply, whose text only grows. `model` may be null.
    explicit Drafter(DraftModel* model);

    std::vector<Token> propose(const Request& request);

private:
    /// The share of some kind of guess that has been right of late.
    struct HitRate {
        double rate = 0;
        void note(bool hit) { rate += ((hit ? 1 : 0) - rate) / 12; }
    };

    /// Guesses, to be compared with the text once it has grown.
    struct Attempt {
        std::size_t start = 0;
        std::vector<Token> tokens = {};
        std::vector<std::size_t> kinds = {};
    };

    struct Plan {
        std::size_t length = 0;
        double speedUp = 1;
    };

    static void score(const Attempt& attempt, std::span<const Token> text, std::span<HitRate> rates);
    Plan planRepetition(const Request& request);
    void askModel(const Request& request);
    void reviewModel(const Request& request);

    DraftModel* model_;
    std::array<HitRate, 7> byMatch_;
    std::array<HitRate, 5> byConfidence_;
    Attempt repeated_;
    Attempt modelled_;
    double modelCost_ = 0;      ///< Of the round in `modelled_`.
    double modelCredit_ = 3;    ///< The time that the model has saved of late.
    std::size_t modelRest_ = 8; ///< The tokens that it sits out, the next time that it is in debt.
    std::size_t modelResumesAt_ = 0;
};

} // namespace parlor
