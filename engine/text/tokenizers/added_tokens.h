#pragma once

#include "engine/base/token.h"
#include "engine/text/tokenizers/steps.h"

#include <bitset>
#include <map>
#include <vector>

namespace parlor {

struct AddedToken {
    Token token = 0;
    bool reserved = false; ///< Never matches literal text.
    bool stripsLeft = false;
    bool stripsRight = false;
    bool wholeWord = false;
};

/// Tokens that are cut out of a text by their spelling, before any merge: the leftmost first, and of those the longest.
class AddedTokens {
public:
    void add(std::string_view spelling, AddedToken token);

    /// Appends the tokens found, and hands the text before, between and after them to `sink`. `literal` has a flag for
    /// each byte, and may be empty if no token is reserved.
    void split(std::string_view text, const std::vector<bool>& literal, std::vector<Token>& tokens,
               const TextSink& sink) const;

private:
    using Map = std::map<std::string, AddedToken, std::less<>>;

    const Map::value_type* longestAt(std::string_view text, std::size_t start, const std::vector<bool>& literal) const;

    Map bySpelling_;
    std::bitset<256> firstBytes_;
};

} // namespace parlor
