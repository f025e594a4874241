#include "app/server/dialects/openai_writer.h"

#include "app/server/dialects/dialects.h"

#include <fmt/core.h>

#include <algorithm>

namespace parlor::server {
namespace {

std::ptrdiff_t characterCount(std::string_view text) {
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

Json completionUsage(const Usage& usage) {
    return {{"prompt_tokens", usage.promptTokens},
            {"completion_tokens", usage.replyTokens},
            {"total_tokens", usage.promptTokens + usage.replyTokens},
            {"prompt_tokens_details", {{"cached_tokens", usage.cachedTokens}}},
            {"completion_tokens_details", {{"reasoning_tokens", usage.thinkingTokens}}}};
}

/// As a key, part of a character must differ from every other part.
std::string completionToken(const std::string& bytes) {
    if (isWholeText(bytes))
        return bytes;
    std::string spelt = "bytes:";
    for (const unsigned char byte : bytes)
        spelt += fmt::format("\\x{:02x}", byte);
    return spelt;
}

Json likeliestOf(const AnswerToken& token) {
    Json likeliest = Json::object();
    for (const SpeltOdds& odds : token.likeliest)
        likeliest.emplace(completionToken(odds.bytes), odds.logProbability);
    likeliest.emplace(completionToken(token.chosen.bytes), token.chosen.logProbability);
    return likeliest;
}

} // namespace

OpenAiWriter::OpenAiWriter(const Request& request, bool streamsUsage)
    : request_(request), streamsUsage_(streamsUsage), id_(newId(isChat() ? "chatcmpl-" : "cmpl-")),
      created_(millisecondsNow() / 1000), choices_(request.choices()) {
    for (std::size_t choice = 0; choice < choices_.size() && !isChat(); ++choice)
        choices_[choice].textOffset = characterCount(request.promptOf(choice).text);
}

Json OpenAiWriter::whole(const Ticket::Start& start, const std::vector<Reply>& replies) {
    model_ = start.model;
    Json choices = Json::array();
    for (std::size_t choice = 0; choice < replies.size(); ++choice) {
        const Reply& reply = replies[choice];
        const Ending ending = reply.ending.value_or(Ending());
        Json content = isChat() ? messageOf(choice, reply)
                                : Json(reply.joined(Piece::Kind::Echo).text + reply.joined(Piece::Kind::Text).text);
        choices.push_back(choiceOf(choice, std::move(content), oddsIn(choice, reply.pieces), &ending));
        usage_.add(ending.usage, choice % request_.copies > 0);
    }
    Json body = envelope(std::move(choices));
    body["usage"] = completionUsage(usage_);
    body["timings"] = timingsOf(usage_);
    return body;
}

std::string OpenAiWriter::opening(const Ticket::Start& start) {
    model_ = start.model;
    std::string events;
    for (std::size_t choice = 0; choice < choices_.size() && isChat(); ++choice)
        events += eventOf(envelope(Json::array({choiceOf(choice, {{"role", "assistant"}, {"content", ""}}, nullptr)})));
    return events;
}

/// Some clients read only one kind of thing from a delta, and only its first call.
std::string OpenAiWriter::piece(std::size_t choice, const Piece& piece) {
    using enum Piece::Kind;
    Json content;
    if (!isChat())
        content = piece.text;
    else if (piece.kind == Call || piece.kind == Arguments)
        content["tool_calls"].push_back(callOf(choice, piece));
    else
        content[piece.kind == Thinking ? "reasoning_content" : "content"] = piece.text;
    Json odds = piece.kind == Text || piece.kind == Echo ? oddsIn(choice, {&piece, 1}) : Json();
    return eventOf(envelope(Json::array({choiceOf(choice, std::move(content), std::move(odds))})));
}

std::string OpenAiWriter::ending(std::size_t choice, const Ending& ending) {
    usage_.add(ending.usage, choice % request_.copies > 0);
    Json last = envelope(Json::array({choiceOf(choice, isChat() ? Json::object() : Json(""), nullptr, &ending)}));
    if (++ended_ < choices_.size())
        return eventOf(last);
    std::string events;
    if (streamsUsage_) {
        events = eventOf(std::exchange(last, envelope(Json::array())));
        last["usage"] = completionUsage(usage_);
    }
    last["timings"] = timingsOf(usage_);
    return events + eventOf(last) + "data: [DONE]\n\n";
}

std::string OpenAiWriter::failure(const ApiError& error) {
    return eventOf(openAiError(error));
}

Json OpenAiWriter::envelope(Json choices) const {
    const char* object = !isChat() ? "text_completion" : request_.stream ? "chat.completion.chunk" : "chat.completion";
    Json body = {
        {"id", id_}, {"object", object}, {"created", created_}, {"model", model_}, {"choices", std::move(choices)}};
    if (streamsUsage_)
        body["usage"] = nullptr;
    return body;
}

Json OpenAiWriter::choiceOf(std::size_t choice, Json content, Json odds, const Ending* ending) const {
    const bool hasCalls = choices_[choice].calls > 0;
    const char* reason = ending == nullptr ? "" : ending->isCut() ? "length" : hasCalls ? "tool_calls" : "stop";
    const char* name = !isChat() ? "text" : request_.stream ? "delta" : "message";
    Json body = {{"index", choice},
                 {name, std::move(content)},
                 {"logprobs", std::move(odds)},
                 {"finish_reason", orNull(reason)}};
    // Clients know only OpenAI's reasons.
    if (ending != nullptr && ending->reason == Ending::Reason::Loop)
        body["stop_reason"] = "loop";
    return body;
}

Json OpenAiWriter::messageOf(std::size_t choice, const Reply& reply) {
    const std::string text = reply.joined(Piece::Kind::Text).text;
    Json message = {{"role", "assistant"}, {"content", text}, {"refusal", nullptr}};
    if (const std::string thinking = reply.joined(Piece::Kind::Thinking).text; !thinking.empty())
        message["reasoning_content"] = thinking;
    for (const Piece& piece : reply.pieces) {
        if (piece.kind == Piece::Kind::Call) {
            message["tool_calls"].push_back(callOf(choice, piece));
            message["content"] = orNull(text);
        }
    }
    return message;
}

Json OpenAiWriter::callOf(std::size_t choice, const Piece& call) {
    Json entry = {{"function", {{"arguments", call.text}}}};
    if (call.kind == Piece::Kind::Call) {
        entry = {{"id", call.id}, {"type", "function"}, {"function", {{"name", call.name}, {"arguments", call.text}}}};
        ++choices_[choice].calls;
    }
    if (request_.stream)
        entry["index"] = choices_[choice].calls - 1;
    return entry;
}

Json OpenAiWriter::oddsIn(std::size_t choice, std::span<const Piece> pieces) {
    if (!request_.reply.alternatives)
        return nullptr;
    if (isChat()) {
        std::vector<AnswerToken> tokens;
        for (const Piece& piece : pieces)
            tokens.insert(tokens.end(), piece.tokens.begin(), piece.tokens.end());
        return {{"content", oddsOf(tokens)}, {"refusal", nullptr}};
    }
    const Json none = Json::array();
    Json lists = {{"tokens", none}, {"token_logprobs", none}, {"top_logprobs", none}, {"text_offset", none}};
    std::ptrdiff_t& offset = choices_[choice].textOffset;
    for (const Piece& piece : pieces) {
        // A prompt's tokens may start with some that its text lacks, so they are counted back from its end.
        if (piece.kind == Piece::Kind::Echo) {
            offset = characterCount(piece.text);
            for (const AnswerToken& token : piece.tokens)
                offset -= characterCount(token.chosen.bytes);
        }
        for (const AnswerToken& token : piece.tokens) {
            const bool isFirst = piece.kind == Piece::Kind::Echo && &token == piece.tokens.data();
            lists["tokens"].push_back(completionToken(token.chosen.bytes));
            lists["token_logprobs"].push_back(isFirst ? Json() : Json(token.chosen.logProbability));
            lists["top_logprobs"].push_back(isFirst ? Json() : likeliestOf(token));
            lists["text_offset"].push_back(std::max<std::ptrdiff_t>(offset, 0));
            offset += characterCount(token.chosen.bytes);
        }
    }
    return lists;
}

} // namespace parlor::server
