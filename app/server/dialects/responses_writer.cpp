#include "app/server/dialects/responses_writer.h"

#include "app/server/dialects/dialects.h"

#include <fmt/core.h>

namespace parlor::server {
namespace {

Json contentPartOf(const Piece& piece) {
    if (piece.kind == Piece::Kind::Thinking)
        return {{"type", "reasoning_text"}, {"text", piece.text}};
    return {{"type", "output_text"},
            {"text", piece.text},
            {"annotations", Json::array()},
            {"logprobs", oddsOf(piece.tokens)}};
}

/// Of the events that fill an item.
std::string fillingOf(Piece::Kind kind) {
    return kind == Piece::Kind::Thinking ? "reasoning_text"
           : kind == Piece::Kind::Text   ? "output_text"
                                         : "function_call_arguments";
}

Json responseUsage(const Usage& usage) {
    return {{"input_tokens", usage.promptTokens},
            {"input_tokens_details", {{"cached_tokens", usage.cachedTokens}, {"cache_write_tokens", 0}}},
            {"output_tokens", usage.replyTokens},
            {"output_tokens_details", {{"reasoning_tokens", usage.thinkingTokens}}},
            {"total_tokens", usage.promptTokens + usage.replyTokens}};
}

} // namespace

ResponsesWriter::ResponsesWriter(Json fields, std::function<void(const Json&)> keep) : keep_(std::move(keep)) {
    response_ = {{"id", "resp_" + key_},
                 {"object", "response"},
                 {"created_at", millisecondsNow() / 1000},
                 {"status", "in_progress"},
                 {"error", nullptr},
                 {"incomplete_details", nullptr},
                 {"model", ""},
                 {"output", Json::array()},
                 {"usage", nullptr}};
    for (auto& [name, value] : fields.items())
        response_[name] = std::move(value);
}

std::string ResponsesWriter::responseOfItem(const std::string& item) {
    const std::size_t start = item.find('_') + 1;
    return "resp_" + item.substr(start, item.rfind('_') - start);
}

Json ResponsesWriter::whole(const Ticket::Start& start, const std::vector<Reply>& replies) {
    opening(start);
    for (const Piece& each : replies.front().pieces)
        piece(0, each);
    ending(0, replies.front().ending.value_or(Ending()));
    return response_;
}

std::string ResponsesWriter::opening(const Ticket::Start& start) {
    response_["model"] = start.model;
    const std::string created = event("created", {{"response", response_}});
    return created + event("in_progress", {{"response", response_}});
}

std::string ResponsesWriter::piece(std::size_t /*choice*/, const Piece& piece) {
    std::string events;
    if (!open_ || !piece.continues(open_->kind)) {
        events = closeItem(true);
        open_ = Piece{.kind = piece.kind, .name = piece.name, .id = piece.id};
        Json item = itemOf(*open_, "in_progress");
        if (piece.kind != Piece::Kind::Call)
            item["content"].clear();
        events += event("output_item.added", {{"output_index", response_["output"].size()}, {"item", item}});
        if (piece.kind != Piece::Kind::Call)
            events += itemEvent("content_part.added", {{"part", contentPartOf(*open_)}});
    }
    open_->text += piece.text;
    open_->tokens.insert(open_->tokens.end(), piece.tokens.begin(), piece.tokens.end());
    Json delta = {{"delta", piece.text}};
    if (piece.kind == Piece::Kind::Text)
        delta["logprobs"] = oddsOf(piece.tokens);
    return piece.text.empty() ? events : events + itemEvent(fillingOf(piece.kind) + ".delta", std::move(delta));
}

std::string ResponsesWriter::ending(std::size_t /*choice*/, const Ending& ending) {
    const std::string events = closeItem(!ending.isCut());
    const char* status = ending.isCut() ? "incomplete" : "completed";
    response_["status"] = status;
    response_["usage"] = responseUsage(ending.usage);
    if (ending.isCut())
        response_["incomplete_details"] = {{"reason", "max_output_tokens"}};
    else
        response_["completed_at"] = millisecondsNow() / 1000;
    if (keep_)
        keep_(response_);
    return events + event(status, {{"response", response_}});
}

std::string ResponsesWriter::failure(const ApiError& error) {
    response_["status"] = "failed";
    response_["error"] = {{"code", error.status >= 500 ? "server_error" : "invalid_prompt"}, {"message", error.what()}};
    // OpenAI's own client raises an error only for the nested form.
    const std::string raised = typedEventOf({{"type", "error"},
                                             {"sequence_number", sequence_++},
                                             {"code", orNull(error.code)},
                                             {"message", error.what()},
                                             {"param", orNull(error.param)},
                                             {"error", openAiError(error)["error"]}});
    return raised + event("failed", {{"response", response_}});
}

std::string ResponsesWriter::event(const std::string& type, const Json& fields) {
    Json data = {{"type", "response." + type}, {"sequence_number", sequence_++}};
    data.update(fields);
    return typedEventOf(data);
}

std::string ResponsesWriter::itemEvent(const std::string& type, Json fields) {
    const Piece::Kind kind = open_ ? open_->kind : Piece::Kind::Text;
    fields["item_id"] = itemId(kind);
    fields["output_index"] = response_["output"].size();
    if (kind != Piece::Kind::Call)
        fields["content_index"] = 0;
    return event(type, fields);
}

std::string ResponsesWriter::closeItem(bool isWhole) {
    if (!open_)
        return {};
    const Piece piece = *open_;
    const bool isCall = piece.kind == Piece::Kind::Call;
    Json done = isCall ? Json{{"name", piece.name}, {"arguments", piece.text}} : Json{{"text", piece.text}};
    if (piece.kind == Piece::Kind::Text)
        done["logprobs"] = oddsOf(piece.tokens);
    std::string events = itemEvent(fillingOf(piece.kind) + ".done", std::move(done));
    if (!isCall)
        events += itemEvent("content_part.done", {{"part", contentPartOf(piece)}});
    const Json item = itemOf(piece, (isCall ? Json::accept(piece.text) : isWhole) ? "completed" : "incomplete");
    events += event("output_item.done", {{"output_index", response_["output"].size()}, {"item", item}});
    response_["output"].push_back(item);
    open_.reset();
    return events;
}

Json ResponsesWriter::itemOf(const Piece& piece, const char* status) const {
    Json item = {{"id", itemId(piece.kind)}, {"status", status}};
    const Json content = Json::array({contentPartOf(piece)});
    if (piece.kind == Piece::Kind::Thinking)
        item.update({{"type", "reasoning"}, {"summary", Json::array()}, {"content", content}});
    else if (piece.kind == Piece::Kind::Text)
        item.update({{"type", "message"}, {"role", "assistant"}, {"content", content}});
    else
        item.update(
            {{"type", "function_call"}, {"call_id", piece.id}, {"name", piece.name}, {"arguments", piece.text}});
    return item;
}

std::string ResponsesWriter::itemId(Piece::Kind kind) const {
    const char* prefix = kind == Piece::Kind::Thinking ? "rs" : kind == Piece::Kind::Text ? "msg" : "fc";
    return fmt::format("{}_{}_{}", prefix, key_, response_["output"].size());
}

} // namespace parlor::server
