#pragma once

#include "app/server/request.h"
#include "app/server/work/call_stream.h"

namespace parlor::server {

/// Turns a session's steps into the pieces that a client sees. Text that may be the start of a stop string is held
/// back, with its tokens' odds, until that is known.
class ReplyFilter {
public:
    /// Both must outlive it.
    ReplyFilter(const Session& session, const Request& request, std::size_t choice);

    /// It has the ending once the model or the request's rules have ended the reply.
    Reply push(const Step& step);
    Usage usage() const;

private:
    using Clock = std::chrono::steady_clock;

    struct HeldToken {
        std::size_t start; ///< In the whole answer's bytes.
        AnswerToken token;
    };

    /// A place in the held text where the reply ends.
    struct Stop {
        std::size_t at;
        Ending ending;
    };

    AnswerToken spelt(const Odds& odds) const;
    Piece echo() const;
    void hold(const Step& step, const std::string& text);
    /// `spelling` is that of the step's token.
    std::optional<Stop> findStop(const Step& step, const std::string& spelling, bool hasText) const;
    /// The first line break in the held text before a line with too little indentation, as far as it has come.
    std::size_t shallowLine() const;
    std::size_t possibleStopStart() const;
    void release(std::size_t size, Reply& news);

    const Session& session_;
    const Request& request_;
    std::size_t choice_;
    std::vector<std::string> stops_;     ///< One also matches the control token that it spells.
    std::vector<std::string> endTokens_; ///< These match only a single token.
    CallStream calls_;
    std::string held_;
    std::size_t released_ = 0;
    std::deque<HeldToken> heldTokens_;
    std::vector<AnswerToken> silentTokens_; ///< Since the last text: parts of a character, or markers.
    int thinkingTokens_ = 0;
    std::optional<Clock::time_point> firstToken_;
};

} // namespace parlor::server
