#pragma once

#include "app/server/exchange/writer.h"

#include <nlohmann/json.hpp>

namespace parlor::server {

/// A response of OpenAI's, whose output is a list of items. A stream opens each, fills it and closes it.
class ResponsesWriter final : public Writer {
public:
    /// `fields` are those that the response repeats. `keep`, if set, gets it before its client does.
    ResponsesWriter(Json fields, std::function<void(const Json&)> keep);

    /// An item's id holds its response's.
    static std::string responseOfItem(const std::string& item);

    Json whole(const Ticket::Start& start, const std::vector<Reply>& replies) override;
    std::string opening(const Ticket::Start& start) override;
    std::string piece(std::size_t choice, const Piece& piece) override;
    std::string ending(std::size_t choice, const Ending& ending) override;
    std::string failure(const ApiError& error) override;

private:
    std::string event(const std::string& type, const Json& fields);
    /// One about the open item.
    std::string itemEvent(const std::string& type, Json fields);
    std::string closeItem(bool isWhole);
    Json itemOf(const Piece& piece, const char* status) const;
    std::string itemId(Piece::Kind kind) const;

    std::string key_ = newId("");
    Json response_;
    std::function<void(const Json&)> keep_;
    std::optional<Piece> open_; ///< All that the open item has so far.
    int sequence_ = 0;
};

} // namespace parlor::server
