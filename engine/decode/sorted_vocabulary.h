#pragma once

#include "engine/decode/matcher.h"
#include "engine/text/tokenizer.h"

namespace parlor {

/// A vocabulary in the order of its tokens' bytes, so that a search reads the start that tokens share only once, and
/// passes over all those whose start is refused. Sorting takes tens of milliseconds, so keep it between replies.
class SortedVocabulary {
public:
    explicit SortedVocabulary(const Tokenizer& tokenizer);

    /// Appends the tokens that may follow the matcher's start. A control token or a marker counts as itself, and never
    /// as its spelling.
    void findAllowed(Matcher& matcher, std::vector<Token>& allowed) const;

    const std::vector<Token>& replyEnds() const { return replyEnds_; }

private:
    struct Entry {
        Token token;
        std::uint32_t shared;  ///< How many of its first bytes the entry before has too.
        std::uint32_t restEnd; ///< In `rests_`, where the other bytes start at the end of that entry's.
        std::uint32_t skip;    ///< The next entry that lacks the first of those other bytes.
    };

    std::vector<Entry> entries_;
    std::string rests_;
    std::size_t longest_ = 0;
    std::vector<Token> structural_;
    std::vector<Token> replyEnds_;
};

} // namespace parlor
