#pragma once

#include "engine/drafting/drafter.h"

namespace parlor {

/// A whole model with the same vocabulary, which reads the text for itself.
class DraftModel final : public Drafter {
public:
    DraftModel(Pipeline& model, const CacheOptions& main);

    /// It has no tower, so a picture's tokens would only take its time and mislead it.
    void setPicturesEnd(std::size_t position) override { picturesEnd_ = position; }

private:
    bool catchUp(std::span<const Token> text, const std::stop_token& stop) override;
    bool predict(Token last, std::span<float> logits, const std::stop_token& stop) override;
    bool read(std::size_t count, std::span<float> logits, const std::stop_token& stop);

    Cache cache_;
    std::size_t picturesEnd_ = 0;
    std::size_t skipped_ = 0; ///< The start of the text, which it leaves out.
    std::size_t certain_ = 0; ///< Where the text ends in `tokens_`, and the guesses begin.
    std::vector<Token> tokens_;
};

} // namespace parlor
