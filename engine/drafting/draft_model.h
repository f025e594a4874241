#pragma once

#include "engine/decode/sampler.h"
#include "engine/stages/pipeline.h"

namespace parlor {

/// A small model that follows a text, to guess what a larger one will write next.
class DraftModel {
public:
    /// It sees no more than this of the text, so that catching up with a long chat stays cheap.
    static constexpr std::size_t longestContext = 2048;

    struct Guess {
        Token token;
        float probability;
    };

    /// Its cache, beside a main model's.
    static CacheOptions cacheBeside(const CacheOptions& main);

    /// Its errors name it by `name`.
    DraftModel(Pipeline& model, const CacheOptions& main, std::string name);

    void setThreads(int threads) { threads_ = threads; }

    /// Reads at most one batch of what it lacks of `text`. Returns whether it is then ready to guess.
    bool follow(std::span<const Token> text, const std::stop_token& stop);

    /// The token after the text and the guesses so far. With the main model's sampling and random number, the two
    /// choose alike wherever their probabilities are alike. Empty if it was stopped.
    std::optional<Guess> guess(const Sampling& sampling, double random, const std::stop_token& stop);

private:
    bool read(std::size_t count, std::span<float> logits, const std::stop_token& stop);

    Pipeline& model_;
    std::string name_;
    Cache cache_;
    int threads_ = 0;
    std::size_t skipped_ = 0; ///< The start of the text, which it leaves out.
    std::size_t certain_ = 0; ///< Where the text ends in `tokens_`, and the guesses begin.
    std::vector<Token> tokens_;
    std::vector<float> logits_;
    Sampler sampler_;
};

} // namespace parlor
