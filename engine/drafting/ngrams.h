#pragma once

#include "engine/base/token.h"

#include <span>
#include <vector>

namespace parlor {

/// What followed the last time that a text's latest tokens appeared in it.
struct Repetition {
    static constexpr std::size_t longestMatch = 24;

    std::size_t matched = 0; ///< How many of the latest tokens appeared; 0 if not even the last did.
    std::vector<Token> sequel;
};

/// The longest match, and of those the most recent. Its sequel has `length` tokens, or none.
Repetition findRepetition(std::span<const Token> text, std::size_t length);

} // namespace parlor
