#pragma once

#include "engine/base/token.h"

#include <map>
#include <span>
#include <string>
#include <vector>

namespace parlor {

struct Checkpoint;
class Tokenizer;

/// The tokens that a model's makers forbid or favour, whatever the sampling, with transformers' meanings.
class LogitRules {
public:
    LogitRules() = default;
    /// `tokenizer` may be null. A rule of the wrong form is left out, and named in notices().
    LogitRules(const Checkpoint& checkpoint, const Tokenizer* tokenizer);

    const std::vector<std::string>& notices() const { return notices_; }

    /// Gives each forbidden token minus infinity. The last `replyTokens` of `history` are the reply so far. Throws an
    /// Error if that leaves none.
    void apply(std::span<float> logits, std::span<const Token> history, std::size_t replyTokens) const;

private:
    std::vector<Token> never_;
    std::vector<Token> notFirst_;
    /// Added to the logit of a sequence's last token, after the others.
    std::map<std::vector<Token>, float> biases_;
    std::size_t unrepeatableLength_ = 0; ///< 0 lets everything be repeated.
    std::vector<Token> ends_;
    std::size_t shortestReply_ = 0;
    std::size_t shortestSequence_ = 0;
    std::vector<std::string> notices_;
};

} // namespace parlor
