#pragma once

#include "app/server/reply.h"
#include "engine/session/session.h"

#include <deque>

namespace parlor::server {

/// Turns a session's steps into the pieces that a client sees. Text that may be the start of a stop string is held
/// back, with its tokens' odds, until that is known.
class ReplyFilter {
public:
    /// A stop string also matches the control token that it spells. One of `endTokens` matches only a single token.
    ReplyFilter(const Session& session, std::vector<std::string> stops, std::vector<std::string> endTokens);

    Piece push(const Step& step);

    /// Set once the model or a stop string has ended the reply.
    const std::optional<Ending>& ending() const { return ending_; }

private:
    struct HeldToken {
        std::size_t start; ///< In the whole answer's bytes.
        AnswerToken token;
    };

    void holdOdds(const Step& step);
    std::size_t possibleStopStart() const;
    void release(std::size_t size, Piece& piece);

    const Session& session_;
    std::vector<std::string> stops_;
    std::vector<std::string> endTokens_;
    std::string held_;
    std::size_t released_ = 0;
    std::deque<HeldToken> heldTokens_;
    std::vector<AnswerToken> silentTokens_; ///< Since the last text: parts of a character, or markers.
    int replyTokens_ = 0;
    int thinkingTokens_ = 0;
    std::optional<Ending> ending_;
};

} // namespace parlor::server
