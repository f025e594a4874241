#pragma once

#include "engine/text/tokenizer.h"

#include <string>

namespace parlor {

/// Tells when a reply has done nothing for long but repeat one passage, token for token. Lists, tables and code differ
/// somewhere from line to line, so they never count.
class LoopWatch {
public:
    static constexpr std::size_t longestPassage = 2048;
    static constexpr std::size_t fewestRepeats = 4;
    static constexpr std::size_t shortestLoop = 1024; ///< In tokens, with all its repeats.

    /// `request` is what the user has written. A passage made of its last words, or of no words, such as a row of
    /// zeros, may have been asked for. That gets twice as long, and as many repeats as any number among those words.
    LoopWatch(std::optional<Tokenizer> tokenizer, std::string_view request);

    /// Takes the reply's next token, and returns whether the reply is in a loop.
    bool push(Token token);

private:
    bool mayBeWanted(std::size_t passage, std::size_t length) const;

    std::optional<Tokenizer> tokenizer_;
    std::string request_; ///< Its end, in lower case.
    std::size_t wantedRepeats_;
    std::vector<Token> tokens_;
    /// For each distance, how many of the latest tokens equal the one that far before them.
    std::vector<std::size_t> matches_;
};

} // namespace parlor
