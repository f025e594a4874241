#include "app/server/openai/responses.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <random>

namespace parlor::server {
namespace {

using Json = nlohmann::ordered_json;

/// A token may be part of a character, and an error may quote a client's bytes.
std::string textOf(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string eventOf(const std::string& data) {
    return "data: " + data + "\n\n";
}

std::string newId(std::string_view prefix) {
    std::random_device random;
    return fmt::format("{}{:08x}{:08x}{:08x}", prefix, random(), random(), random());
}

Json orNull(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

std::size_t characterCount(std::string_view text) {
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

Json modelOf(const std::string& name) {
    return {{"id", name}, {"object", "model"}, {"created", 0}, {"owned_by", "parlor"}};
}

Json usageOf(const Ending& ending) {
    return {{"prompt_tokens", ending.promptTokens},
            {"completion_tokens", ending.replyTokens},
            {"total_tokens", ending.promptTokens + ending.replyTokens},
            {"prompt_tokens_details", {{"cached_tokens", ending.cachedTokens}}},
            {"completion_tokens_details", {{"reasoning_tokens", ending.thinkingTokens}}}};
}

Json chatOdds(const SpeltOdds& odds) {
    return {{"token", odds.bytes},
            {"logprob", odds.logProbability},
            {"bytes", std::vector<std::uint8_t>(odds.bytes.begin(), odds.bytes.end())}};
}

/// As a key, part of a character must differ from every other part.
std::string completionToken(const std::string& bytes) {
    if (Json::parse(textOf(bytes)) == bytes)
        return bytes;
    std::string spelt = "bytes:";
    for (const unsigned char byte : bytes)
        spelt += fmt::format("\\x{:02x}", byte);
    return spelt;
}

} // namespace

std::string errorBody(const ApiError& error) {
    return textOf({{"error",
                    {{"message", error.what()},
                     {"type", error.status >= 500 ? "server_error" : "invalid_request_error"},
                     {"param", orNull(error.param)},
                     {"code", orNull(error.code)}}}});
}

std::string errorEvent(const ApiError& error) {
    return eventOf(errorBody(error));
}

std::string modelBody(const std::string& name) {
    return textOf(modelOf(name));
}

std::string modelListBody(const std::vector<std::string>& names) {
    Json models = Json::array();
    std::ranges::transform(names, std::back_inserter(models), modelOf);
    return textOf({{"object", "list"}, {"data", models}});
}

ReplyWriter::ReplyWriter(const Request& request, std::string model)
    : request_(request), model_(std::move(model)), id_(newId(isChat() ? "chatcmpl-" : "cmpl-")),
      created_(std::time(nullptr)), textOffset_(characterCount(request.prompt)) {
    for (const Message& message : request.messages)
        for (const ToolCall& call : message.toolCalls)
            callIds_.insert(call.id);
}

std::string ReplyWriter::whole(const Piece& reply, const Ending& ending) {
    Json content = reply.text;
    if (isChat()) {
        content = {{"role", "assistant"},
                   {"content", reply.calls.empty() ? content : orNull(reply.text)},
                   {"refusal", nullptr}};
        if (!reply.thinking.empty())
            content["reasoning_content"] = reply.thinking;
        if (!reply.calls.empty())
            content["tool_calls"] = calls(reply.calls);
    }
    Json body = envelope(Json::array({choice(std::move(content), logprobs(reply.tokens), &ending)}));
    body["usage"] = usageOf(ending);
    return textOf(body);
}

std::string ReplyWriter::openingEvents() {
    return isChat() ? event({{"role", "assistant"}, {"content", ""}}, nullptr) : "";
}

std::string ReplyWriter::events(const Piece& piece) {
    // Some clients read only one kind of thing from a delta, and only its first call.
    std::string text;
    if (!piece.thinking.empty())
        text += event({{"reasoning_content", piece.thinking}}, nullptr);
    if (!piece.text.empty() || !piece.tokens.empty())
        text += event(isChat() ? Json{{"content", piece.text}} : Json(piece.text), logprobs(piece.tokens));
    for (const ToolCall& call : piece.calls)
        text += event({{"tool_calls", calls({call})}}, nullptr);
    return text;
}

std::string ReplyWriter::closingEvents(const Ending& ending) {
    std::string text = event(isChat() ? Json::object() : Json(""), nullptr, &ending);
    if (request_.streamsUsage) {
        Json last = envelope(Json::array());
        last["usage"] = usageOf(ending);
        text += eventOf(textOf(last));
    }
    return text + eventOf("[DONE]");
}

Json ReplyWriter::envelope(Json choices) const {
    const char* object = !isChat() ? "text_completion" : request_.stream ? "chat.completion.chunk" : "chat.completion";
    Json body = {
        {"id", id_}, {"object", object}, {"created", created_}, {"model", model_}, {"choices", std::move(choices)}};
    if (request_.streamsUsage)
        body["usage"] = nullptr;
    return body;
}

Json ReplyWriter::choice(Json content, Json logprobs, const Ending* ending) const {
    const char* reason = ending == nullptr ? "" : ending->isCut ? "length" : callCount_ > 0 ? "tool_calls" : "stop";
    Json body = {{"index", 0},
                 {!isChat()         ? "text"
                  : request_.stream ? "delta"
                                    : "message",
                  std::move(content)},
                 {"logprobs", std::move(logprobs)},
                 {"finish_reason", orNull(reason)}};
    // Clients know only OpenAI's reasons.
    if (ending != nullptr && ending->isLoop)
        body["stop_reason"] = "loop";
    return body;
}

std::string ReplyWriter::event(Json content, Json logprobs, const Ending* ending) const {
    return eventOf(textOf(envelope(Json::array({choice(std::move(content), std::move(logprobs), ending)}))));
}

Json ReplyWriter::logprobs(const std::vector<AnswerToken>& tokens) {
    if (!request_.reply.alternatives)
        return nullptr;
    const Json none = Json::array();
    if (isChat()) {
        Json content = none;
        for (const AnswerToken& token : tokens) {
            Json& likeliest = content.emplace_back(chatOdds(token.chosen))["top_logprobs"] = none;
            std::ranges::transform(token.likeliest, std::back_inserter(likeliest), chatOdds);
        }
        return {{"content", std::move(content)}, {"refusal", nullptr}};
    }
    Json lists = {{"tokens", none}, {"token_logprobs", none}, {"top_logprobs", none}, {"text_offset", none}};
    for (const AnswerToken& token : tokens) {
        Json likeliest = Json::object();
        for (const SpeltOdds& odds : token.likeliest)
            likeliest.emplace(completionToken(odds.bytes), odds.logProbability);
        likeliest.emplace(completionToken(token.chosen.bytes), token.chosen.logProbability);
        lists["tokens"].push_back(completionToken(token.chosen.bytes));
        lists["token_logprobs"].push_back(token.chosen.logProbability);
        lists["top_logprobs"].push_back(std::move(likeliest));
        lists["text_offset"].push_back(std::exchange(textOffset_, textOffset_ + characterCount(token.chosen.bytes)));
    }
    return lists;
}

Json ReplyWriter::calls(const std::vector<ToolCall>& made) {
    Json list = Json::array();
    for (const ToolCall& call : made) {
        // The model's own id lets the next prompt follow on from its cache, but it may repeat one.
        const bool isNew = !call.id.empty() && callIds_.insert(call.id).second;
        list.push_back({{"id", isNew ? call.id : newId("call_")},
                        {"type", "function"},
                        {"function", {{"name", call.name}, {"arguments", call.arguments}}}});
        if (request_.stream)
            list.back()["index"] = callCount_;
        ++callCount_;
    }
    return list;
}

} // namespace parlor::server
