#pragma once

#include "engine/text/message.h"

namespace parlor::server {

struct SpeltOdds {
    std::string bytes; ///< May be part of a character.
    float logProbability = 0;
};

struct AnswerToken {
    SpeltOdds chosen;
    std::vector<SpeltOdds> likeliest;
};

/// Some of a reply. A whole one is its pieces joined, so it cannot differ from a streamed one.
struct Piece {
    std::string thinking;
    std::string text;
    std::vector<AnswerToken> tokens; ///< Those of `text`, if their odds were asked for.
    std::vector<ToolCall> calls;

    bool isEmpty() const { return thinking.empty() && text.empty() && tokens.empty() && calls.empty(); }

    void append(const Piece& later) {
        thinking += later.thinking;
        text += later.text;
        tokens.insert(tokens.end(), later.tokens.begin(), later.tokens.end());
        calls.insert(calls.end(), later.calls.begin(), later.calls.end());
    }
};

struct Ending {
    bool isCut = false; ///< By its limit of tokens, by the context's, or as a loop.
    bool isLoop = false;
    int promptTokens = 0;
    int cachedTokens = 0;
    int replyTokens = 0;
    int thinkingTokens = 0;
};

} // namespace parlor::server
