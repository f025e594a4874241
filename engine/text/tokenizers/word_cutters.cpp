#include "engine/text/tokenizers/word_cutters.h"

#include "engine/text/tokenizers/unicode.h"

#include <algorithm>
#include <limits>

namespace parlor {
namespace {

/// SentencePiece trains pieces of at most 16 characters. Each further byte costs a look-up at each place in a text.
constexpr std::size_t mostPieceBytes = 128;
constexpr double unknownPenalty = 10;

bool startsCharacter(char byte) {
    return (byte & 0xC0) != 0x80;
}

bool appendWordPieces(std::string_view word, const WordPieceOptions& options, const Vocabulary& vocabulary,
                      std::vector<Token>& tokens) {
    for (std::string_view prefix = options.firstPrefix; !word.empty(); prefix = options.laterPrefix) {
        std::string piece = std::string(prefix).append(word);
        std::optional<Token> token;
        while (piece.size() > prefix.size() && !(token = vocabulary.findText(piece)))
            piece.resize(piece.size() - std::max<std::size_t>(lastCharacter(piece).size, 1));
        if (!token)
            return false;
        tokens.push_back(*token);
        word.remove_prefix(piece.size() - prefix.size());
    }
    return true;
}

struct Unigram {
    /// The best way to cut a word up to some byte.
    struct Path {
        double score = 0;
        std::size_t lastSize = 0; ///< 0 while there is none.
        Token last = 0;
    };

    std::vector<double> scores;
    Token unknown;
    double unknownScore;
    std::size_t longestPiece;

    std::vector<Path> bestPaths(std::string_view word, const Vocabulary& vocabulary) const {
        std::vector<Path> paths(word.size() + 1);
        for (std::size_t start = 0, first = 0; start < word.size(); start += first) {
            first = std::max<std::size_t>(firstCharacter(word.substr(start)).size, 1);
            for (std::size_t size = first; size <= std::min(longestPiece, word.size() - start); ++size) {
                if (start + size < word.size() && !startsCharacter(word[start + size]))
                    continue;
                auto token = vocabulary.findText(word.substr(start, size));
                if (token && std::cmp_greater_equal(*token, scores.size()))
                    token.reset();
                if (!token && size > first)
                    continue;
                const double score = paths[start].score + (token ? scores[*token] : unknownScore);
                if (Path& path = paths[start + size]; path.lastSize == 0 || score > path.score)
                    path = {score, size, token.value_or(unknown)};
            }
        }
        return paths;
    }

    void operator()(std::string_view word, const Vocabulary& vocabulary, std::vector<Token>& tokens) const {
        const std::vector<Path> paths = bestPaths(word, vocabulary);
        const std::ptrdiff_t before = std::ssize(tokens);
        for (std::size_t end = word.size(); end > 0; end -= std::max<std::size_t>(paths[end].lastSize, 1))
            if (paths[end].last != unknown || std::ssize(tokens) == before || tokens.back() != unknown)
                tokens.push_back(paths[end].last);
        std::reverse(tokens.begin() + before, tokens.end());
    }
};

} // namespace

WordCutter wordPieceCutter(WordPieceOptions options) {
    return [options = std::move(options)](std::string_view word, const Vocabulary& vocabulary,
                                          std::vector<Token>& tokens) {
        const std::size_t before = tokens.size();
        if (std::cmp_greater(std::ranges::count_if(word, startsCharacter), options.longestWord) ||
            !appendWordPieces(word, options, vocabulary, tokens)) {
            tokens.resize(before);
            tokens.push_back(options.unknown);
        }
    };
}

WordCutter unigramCutter(const Vocabulary& vocabulary, std::vector<double> scores, Token unknown) {
    double lowest = 0;
    std::size_t longest = 4; // Any one character.
    for (Token token = 0; token < std::ssize(scores); ++token)
        if (vocabulary.kind(token) == TokenKind::Text) {
            lowest = std::min(lowest, scores[token]);
            longest = std::max(longest, vocabulary.spelling(token).size());
        }
    return Unigram{std::move(scores), unknown, lowest - unknownPenalty, std::min(longest, mostPieceBytes)};
}

} // namespace parlor
