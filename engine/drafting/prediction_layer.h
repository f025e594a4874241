#pragma once

#include "engine/drafting/drafter.h"

namespace parlor {

/// The head of Qwen3.5, DeepSeek-V3 and GLM. It reads pairs, each of the main model's final row at one position and the
/// token at the next, into a cache of its own. For a second guess, its own final row stands in for the main model's.
///
/// Where rows were never heard, as in most of a long prompt or in a restored cache, the pairs on either side close up.
class PredictionLayer final : public Drafter {
public:
    PredictionLayer(Pipeline& layer, const CacheOptions& main);

    std::size_t wantedRows() const override { return 256; }
    void hear(Interval positions, std::span<const float> finalRows) override;

private:
    bool catchUp(std::span<const Token> text, const std::stop_token& stop) override;
    bool predict(Token last, std::span<float> logits, const std::stop_token& stop) override;
    /// The first `count` of the pairs that wait, whose tokens are in `tokens_`.
    bool readPairs(std::size_t count, std::span<float> logits, const std::stop_token& stop);
    void dropWaiting(std::size_t count);
    /// And the guesses.
    void forgetPairsAfter(std::size_t position);

    Cache cache_;
    std::vector<std::size_t> pairPositions_; ///< Of each cached pair's token, without the guesses.
    Interval waiting_ = {};                  ///< The positions of `rows_`, which have been heard and not yet read.
    std::vector<float> rows_;
    std::vector<Token> tokens_;
    std::vector<float> ownRow_;
};

} // namespace parlor
