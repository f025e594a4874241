#pragma once

#include "engine/base/token.h"
#include "engine/decode/sampling.h"

#include <span>
#include <vector>

namespace parlor {

/// Throws an Error that names a value which is out of its range.
void checkSampling(const Sampling& sampling);

/// A number in [0, 1) that depends on the seed and the position alone, so that a seed gives the same text however the
/// positions were batched.
double randomAt(std::uint64_t seed, std::uint64_t position);

class Sampler {
public:
    struct Candidate {
        Token token;
        float weight;
    };

    /// The tokens that may follow `history`, likeliest first, with weights in proportion to their probabilities. The
    /// penalties are applied to `logits` in place. Throws an Error if a logit is not a number.
    std::span<const Candidate> candidates(std::span<float> logits, std::span<const Token> history,
                                          const Sampling& sampling);

    /// The candidate that `random`, from [0, 1), falls on.
    static Token pick(std::span<const Candidate> candidates, double random);

private:
    void penalize(std::span<float> logits, std::span<const Token> history, const Sampling& sampling);
    void keepLargest(std::span<const float> logits, std::size_t count);

    std::vector<Candidate> candidates_;
    std::vector<Token> recent_;
};

} // namespace parlor
