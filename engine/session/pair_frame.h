#pragma once

#include "engine/embedding/text_network.h"
#include "engine/text/tokenizer.h"

namespace parlor {

/// BERT's "[CLS] query [SEP] document [SEP]", or RoBERTa's "<s> query </s></s> document </s>", which has one token
/// type. GGUF has no key for this, so both formats go by the tokenizer's separator.
class PairFrame {
public:
    /// Throws an Error, which names `model`, for a tokenizer of neither kind or a length that leaves no room.
    PairFrame(const Tokenizer& tokenizer, std::size_t longestPair, const std::filesystem::path& model);

    /// What does not fit is cut from the end of the longer of the two, and then from both.
    TokenPair join(std::span<const Token> query, std::span<const Token> document) const;

private:
    Token start_ = 0;
    Token separator_ = 0;
    bool isRoberta_ = false;
    std::size_t room_ = 0; ///< For both texts.
};

} // namespace parlor
