#pragma once

#include <optional>
#include <string>
#include <vector>

namespace parlor::server {

struct SpeltOdds {
    std::string bytes; ///< May be part of a character.
    float logProbability = 0;
};

struct AnswerToken {
    SpeltOdds chosen;
    std::vector<SpeltOdds> likeliest = {};
};

/// Some of a reply, of one kind.
struct Piece {
    enum class Kind {
        Echo, ///< The whole prompt, whose first token has no odds.
        Thinking,
        Text,
        Call,      ///< With some or all of its arguments as the text.
        Arguments, ///< More of the last call's.
    };

    Kind kind = Kind::Text;
    std::string text = {};
    std::vector<AnswerToken> tokens = {}; ///< Those of the text, if their odds were asked for.
    std::string name = {};                ///< This and the id are a call's.
    std::string id = {};

    bool continues(Kind earlier) const {
        return kind == Kind::Arguments ? earlier == Kind::Call || earlier == kind
                                       : kind != Kind::Call && earlier == kind;
    }
};

struct Usage {
    int promptTokens = 0;
    int cachedTokens = 0;
    int replyTokens = 0;
    int thinkingTokens = 0;
    int draftedTokens = 0;
    int acceptedTokens = 0;
    double readingSeconds = 0;
    double writingSeconds = 0;

    int readTokens() const { return promptTokens - cachedTokens; }
    /// Adds what another reply wrote and, unless it is a copy, its prompt.
    void add(const Usage& other, bool isCopy = false);
};

struct Ending {
    enum class Reason { End, StopString, Limit, ContextFull, Loop };

    Reason reason = Reason::End;
    std::string stopString = {};
    Usage usage = {};

    bool isCut() const { return reason != Reason::End && reason != Reason::StopString; }
};

/// A reply, or the part of it that is new. A whole one is its pieces joined.
struct Reply {
    std::vector<Piece> pieces = {};
    std::optional<Ending> ending = {};

    bool isEmpty() const { return pieces.empty() && !ending; }
    void append(Reply later);
    /// The text and the tokens of all its pieces of a kind.
    Piece joined(Piece::Kind kind) const;
};

/// For a call or a response. It is too long to be guessed.
std::string newId(std::string_view prefix);

} // namespace parlor::server
