#pragma once

#include "engine/decode/odds.h"
#include "engine/decode/sampling.h"

#include <span>
#include <vector>

namespace parlor {

struct Kernels;

/// Throws an Error that names a value which is out of its range.
void checkSampling(const Sampling& sampling);

/// Throws the Error that choosing a token does, if one of them is not finite.
void checkLogits(std::span<const float> logits);

/// A number in [0, 1) that depends on the seed and the position alone, so that a seed gives the same text however the
/// positions were batched.
double randomAt(std::uint64_t seed, std::uint64_t position);

class Sampler {
public:
    struct Candidate {
        Token token;
        float weight;
    };

    /// With the fastest exponentials that the CPU has, whichever back end runs the model.
    Sampler();
    explicit Sampler(const Kernels& kernels) : kernels_(kernels) {}

    /// One of candidates(), without ranking more tokens than that needs. `logits` end as they began.
    Token choose(std::span<float> logits, std::span<const Token> history, const Sampling& sampling, double random);

    /// How far a chosen token was ahead of its rivals, from 0 to 1. Other logits near these would choose it about as
    /// often.
    float leadOf(Token chosen, std::span<const float> logits, const Sampling& sampling, double random);

    Odds odds(std::span<const float> logits, Token chosen, std::size_t alternatives);

    /// The tokens that may follow `history`, likeliest first, with weights in proportion to their probabilities. The
    /// penalties are applied to `logits` in place. Throws an Error if a logit is not a number.
    std::span<const Candidate> candidates(std::span<float> logits, std::span<const Token> history,
                                          const Sampling& sampling);

    /// Each candidate waits for a time that `random` and its token alone give it, divided by its weight, and the first
    /// wins. That draws them in proportion to their weights. Unlike a walk along the weights, it lets a drafter draw
    /// what the main model will, even where they rank the tokens differently.
    static Token pick(std::span<const Candidate> candidates, double random);

private:
    void penalize(std::span<float> logits, std::span<const Token> history, const Sampling& sampling);
    /// `share` takes the place of top-p.
    std::span<const Candidate> filter(std::span<const float> logits, const Sampling& sampling, double share);
    /// Makes the likeliest the candidates, in order, with their logits as weights. Returns the largest.
    float rank(std::span<const float> logits, std::size_t count);
    void keepLargest(std::span<const float> logits, std::size_t count);
    /// Appends the tokens with logits in [from, until).
    void addBand(std::span<const float> logits, float from, float until);
    double sumOfWeights(std::span<const float> logits, float peak, float temperature) const;

    const Kernels& kernels_;
    std::vector<Candidate> candidates_;
    std::vector<Token> recent_;
    std::vector<Candidate> penalized_; ///< With the logits that they had before.
};

} // namespace parlor
