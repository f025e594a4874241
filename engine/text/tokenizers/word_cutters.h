#pragma once

#include "engine/text/tokenizers/vocabulary.h"

#include <functional>

/// The ways other than merges to cut a word into tokens. Embedding models use them.
namespace parlor {

using WordCutter = std::function<void(std::string_view word, const Vocabulary& vocabulary, std::vector<Token>& tokens)>;

struct WordPieceOptions {
    std::string firstPrefix; ///< How the vocabulary marks a word's first piece, and its later ones.
    std::string laterPrefix;
    Token unknown = 0;
    std::size_t longestWord = 100; ///< In characters. A longer one is unknown.
};

/// Takes the longest piece that the vocabulary has, again and again. If none is left, the whole word is unknown.
WordCutter wordPieceCutter(WordPieceOptions options);

/// Takes the pieces whose scores have the highest sum. `scores` has one for each of the vocabulary's tokens.
WordCutter unigramCutter(const Vocabulary& vocabulary, std::vector<double> scores, Token unknown);

} // namespace parlor
