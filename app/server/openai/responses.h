#pragma once

#include "app/server/api_error.h"
#include "app/server/reply.h"
#include "app/server/request.h"

#include <nlohmann/json_fwd.hpp>

#include <set>

/// What clients are sent, in OpenAI's shapes.
namespace parlor::server {

std::string errorBody(const ApiError& error);
std::string modelBody(const std::string& name);
std::string modelListBody(const std::vector<std::string>& names);

/// Continue's reader takes a comment that starts with "ping" for the end of the stream.
inline constexpr std::string_view keepAliveEvent = ": keep-alive\n\n";
std::string errorEvent(const ApiError& error);

/// Writes one request's reply, either whole or as a stream of events.
class ReplyWriter {
public:
    ReplyWriter(const Request& request, std::string model);

    std::string whole(const Piece& reply, const Ending& ending);

    std::string openingEvents();
    std::string events(const Piece& piece);
    std::string closingEvents(const Ending& ending);

private:
    using Json = nlohmann::ordered_json;

    bool isChat() const { return request_.endpoint == Endpoint::Chat; }
    Json envelope(Json choices) const;
    /// `content` is a chat's message or delta, or a completion's text.
    Json choice(Json content, Json logprobs, const Ending* ending) const;
    std::string event(Json content, Json logprobs, const Ending* ending = nullptr) const;
    Json logprobs(const std::vector<AnswerToken>& tokens);
    Json calls(const std::vector<ToolCall>& made);

    const Request& request_;
    std::string model_;
    std::string id_;
    std::time_t created_;
    std::set<std::string> callIds_; ///< The conversation's so far.
    int callCount_ = 0;
    std::size_t textOffset_; ///< In characters, from the prompt's start.
};

} // namespace parlor::server
