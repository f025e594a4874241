#pragma once

#include "engine/text/tokenizers/vocabulary.h"

namespace parlor {

/// Byte-pair encoding: splits a word into characters, then joins the best-ranked pair of neighbours until none is left.
///
/// Merges are filed under the token that they make, so loading one costs a single look-up, and SentencePiece's scores
/// (a rank for a token, however it is split) fit the same table.
class Bpe {
public:
    struct Options {
        bool prefersWholeWords = false; ///< A word in the vocabulary skips the merges ("ignore_merges").
        bool byteFallback = false;      ///< An unknown character becomes tokens like <0xE9>.
        std::optional<Token> unknown;   ///< Otherwise it becomes this. With neither it is left out.
        bool fusesUnknown = false;
    };

    struct Symbol {
        std::size_t start;
        std::size_t size;     ///< 0 once joined to the symbol before it.
        std::size_t previous; ///< Past the last symbol where there is none, as is `next`.
        std::size_t next;
        std::optional<Token> token;
    };
    struct Candidate {
        float rank;
        Token token;
        std::size_t left;
        std::size_t size;
    };
    /// Memory reused from word to word.
    struct Scratch {
        std::string word;
        std::vector<Symbol> symbols;
        std::vector<Candidate> candidates;
    };

    static constexpr std::uint32_t anySplit = 0;

    Options options;

    /// Lets `token` be made from its first `leftSize` bytes and the rest. Lower ranks go first.
    void addMerge(Token token, std::uint32_t leftSize, float rank);

    void encode(std::string_view word, const Vocabulary& vocabulary, Scratch& scratch,
                std::vector<Token>& tokens) const;

private:
    struct Merge {
        std::uint32_t leftSize;
        float rank;
        std::int32_t next; ///< The same token's next merge, or -1.
    };

    std::optional<float> rankOf(Token token, std::size_t leftSize) const;
    void splitCharacters(std::string_view word, const Vocabulary& vocabulary, Scratch& scratch) const;
    void joinSymbols(const Vocabulary& vocabulary, Scratch& scratch) const;
    bool appendBytes(std::string_view character, const Vocabulary& vocabulary, std::vector<Token>& tokens) const;

    std::vector<std::int32_t> firstMerge_; ///< For each token.
    std::vector<Merge> merges_;
};

} // namespace parlor
