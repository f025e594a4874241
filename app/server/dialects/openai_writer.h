#pragma once

#include "app/server/exchange/writer.h"

namespace parlor::server {

/// Chat completions and completions.
class OpenAiWriter final : public Writer {
public:
    OpenAiWriter(const Request& request, bool streamsUsage);

    Json whole(const Ticket::Start& start, const std::vector<Reply>& replies) override;
    std::string opening(const Ticket::Start& start) override;
    std::string piece(std::size_t choice, const Piece& piece) override;
    std::string ending(std::size_t choice, const Ending& ending) override;
    std::string failure(const ApiError& error) override;

private:
    struct Choice {
        int calls = 0;
        std::ptrdiff_t textOffset = 0; ///< In characters, from the prompt's start.
    };

    bool isChat() const { return request_.job == Job::Chat; }
    Json envelope(Json choices) const;
    /// `content` is a chat's message or delta, or a completion's text.
    Json choiceOf(std::size_t choice, Json content, Json odds, const Ending* ending = nullptr) const;
    Json messageOf(std::size_t choice, const Reply& reply);
    Json callOf(std::size_t choice, const Piece& call);
    /// Of a choice's next pieces. Null unless they were asked for.
    Json oddsIn(std::size_t choice, std::span<const Piece> pieces);

    const Request& request_;
    bool streamsUsage_;
    std::string model_;
    std::string id_;
    std::int64_t created_;
    std::vector<Choice> choices_;
    std::size_t ended_ = 0;
    Usage usage_;
};

} // namespace parlor::server
