#pragma once

#include "app/server/exchange/fields.h"
#include "app/server/ticket.h"

namespace parlor::server {

/// Puts a request's replies in the shape of a dialect: with whole(), or else with the other calls, in their order.
class Writer {
public:
    Writer() = default;
    virtual ~Writer() = default;
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;

    /// Each of the replies has ended.
    virtual Json whole(const Ticket::Start& start, const std::vector<Reply>& replies) = 0;

    virtual const char* streamType() const { return "text/event-stream"; }
    /// What is sent while there is nothing to send. Continue's reader takes a comment that starts with "ping" for the
    /// end of the stream.
    virtual std::string keepAlive() const { return ": keep-alive\n\n"; }
    virtual std::string opening(const Ticket::Start& start) = 0;
    virtual std::string piece(std::size_t choice, const Piece& piece) = 0;
    virtual std::string ending(std::size_t choice, const Ending& ending) = 0;
    /// It may come at any point, even before the opening, and is the last.
    virtual std::string failure(const ApiError& error) = 0;
};

/// A token may be part of a character, and an error may quote a client's bytes. Those are replaced.
std::string textOf(const Json& json);
bool isWholeText(const std::string& bytes);
Json orNull(const std::string& text);
/// As RFC 3339 has it.
std::string timeText(std::int64_t millisecondsSince1970);
std::int64_t millisecondsNow();

/// A server-sent event.
std::string eventOf(const Json& data);
/// Likewise, named by its `type`.
std::string typedEventOf(const Json& data);

/// A whole call's, as an object.
Json argumentsOf(const Piece& call);
/// Each token with its bytes and the likeliest others, as OpenAI's chats and Ollama give them.
Json oddsOf(const std::vector<AnswerToken>& tokens);
/// llama.cpp's.
Json timingsOf(const Usage& usage);

} // namespace parlor::server
