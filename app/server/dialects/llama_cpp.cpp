#include "app/server/dialects/dialects.h"
#include "app/server/exchange/reply_options.h"
#include "engine/base/paths.h"

#include <fmt/core.h>

#include <map>

namespace parlor::server {
namespace {

Json llamaCppError(const ApiError& error) {
    static const std::map<int, const char*> types = {{401, "authentication_error"},
                                                     {403, "permission_error"},
                                                     {404, "not_found_error"},
                                                     {500, "server_error"},
                                                     {503, "unavailable_error"}};
    const auto known = types.find(error.status);
    const char* type = error.code == "context_length_exceeded" ? "exceed_context_size_error"
                       : known != types.end()                  ? known->second
                                                               : "invalid_request_error";
    return {{"error", {{"code", error.status}, {"message", error.what()}, {"type", type}}}};
}

class LlamaCppWriter final : public Writer {
public:
    /// `fields` are the paths, such as "timings/prompt_n", that the last object is narrowed to.
    explicit LlamaCppWriter(std::vector<std::string> fields) : fields_(std::move(fields)) {}

    Json whole(const Ticket::Start& start, const std::vector<Reply>& replies) override {
        model_ = start.model;
        Json results = Json::array();
        for (const Reply& reply : replies)
            results.push_back(
                resultOf(results.size(), reply.joined(Piece::Kind::Text).text, reply.ending.value_or(Ending())));
        return results.size() == 1 ? results.front() : results;
    }

    std::string opening(const Ticket::Start& start) override {
        model_ = start.model;
        return {};
    }

    std::string piece(std::size_t choice, const Piece& piece) override {
        return eventOf({{"index", choice}, {"content", piece.text}, {"stop", false}});
    }

    std::string ending(std::size_t choice, const Ending& ending) override {
        return eventOf(resultOf(choice, "", ending));
    }

    std::string failure(const ApiError& error) override { return eventOf(llamaCppError(error)); }

private:
    Json resultOf(std::size_t choice, const std::string& text, const Ending& ending) const {
        const Usage& usage = ending.usage;
        const bool isWord = ending.reason == Ending::Reason::StopString;
        Json result = {{"index", choice},
                       {"content", text},
                       {"stop", true},
                       {"model", model_},
                       {"stop_type", ending.isCut() ? "limit"
                                     : isWord       ? "word"
                                                    : "eos"},
                       {"stopping_word", ending.stopString},
                       {"truncated", ending.reason == Ending::Reason::ContextFull},
                       {"tokens_predicted", usage.replyTokens},
                       {"tokens_evaluated", usage.promptTokens},
                       {"tokens_cached", usage.cachedTokens},
                       {"timings", timingsOf(usage)}};
        if (fields_.empty())
            return result;
        Json narrowed = Json::object();
        const Json leaves = result.flatten();
        for (const std::string& path : fields_)
            if (result.contains(path) || leaves.contains("/" + path))
                narrowed[path] = result.contains(path) ? result[path] : leaves["/" + path];
        return narrowed;
    }

    std::vector<std::string> fields_;
    std::string model_;
};

void answerLlamaCpp(Exchange& exchange, const Field& body, Request request) {
    readCopies(body, request);
    std::vector<std::string> fields;
    for (const Field& path : body["response_fields"].items(limits::objectMembers))
        fields.push_back(path.string());
    LlamaCppWriter writer(std::move(fields));
    exchange.submit(std::move(request)).send(writer);
}

void answerNativeCompletion(Exchange& exchange) {
    const Field body = exchange.readBody();
    Request request = readRequest(Job::Completion, body);
    readPrompts(body["prompt"], request);
    answerLlamaCpp(exchange, body, std::move(request));
}

void answerInfill(Exchange& exchange) {
    const Field body = exchange.readBody();
    Request request = readRequest(Job::Completion, body);
    // Editors send the line that is being typed as the `prompt`.
    request.prompts.push_back({body["input_prefix"].string() + body["prompt"].stringOr("")});
    request.suffix = body["input_suffix"].string();
    for (const Field& file : body["input_extra"].items())
        request.otherFiles.push_back({file["filename"].stringOr(""), file["text"].string()});
    answerLlamaCpp(exchange, body, std::move(request));
}

ModelInfo modelNamedIn(const Field& body, Catalogue& catalogue) {
    return catalogue.describe(catalogue.chatModel(body["model"].stringOr(""))).info;
}

const ModelTokenizer& tokenizerOf(const ModelInfo& model) {
    if (!model.tokenizer)
        throw ApiError(503, model.name + " has no tokenizer that Parlor can run.", "model_unavailable");
    return *model.tokenizer;
}

void answerTokenize(Exchange& exchange) {
    const Field body = exchange.readBody();
    const ModelInfo model = modelNamedIn(body, exchange.services.catalogue);
    const ModelTokenizer& tokenizer = tokenizerOf(model);
    // vLLM's clients call them `prompt` and `add_special_tokens`.
    const std::string text = firstGiven({body["prompt"], body["content"]}).string();
    std::vector<Token> tokens =
        body["parse_special"].booleanOr(true) ? tokenizer.tokenizeFormatted(text) : tokenizer.tokenize(text);
    const std::optional<Token> start = tokenizer.startToken();
    if (firstGiven({body["add_special"], body["add_special_tokens"]}).booleanOr(false) && start &&
        tokenizer.addsStartToken() && (tokens.empty() || tokens.front() != *start))
        tokens.insert(tokens.begin(), *start);
    if (!body["with_pieces"].booleanOr(false)) {
        exchange.send({{"tokens", tokens}});
        return;
    }
    if (tokens.size() > limits::jsonValues)
        body["with_pieces"].refuse(
            fmt::format("is for up to {} tokens, and the text has {}.", limits::jsonValues, tokens.size()));
    Json pieces = Json::array();
    for (const Token token : tokens) {
        const std::string bytes = tokenizer.spell({&token, 1});
        pieces.push_back({{"id", token},
                          {"piece", isWholeText(bytes) ? Json(bytes)
                                                       : Json(std::vector<std::uint8_t>(bytes.begin(), bytes.end()))}});
    }
    exchange.send({{"tokens", std::move(pieces)}});
}

void answerDetokenize(Exchange& exchange) {
    const Field body = exchange.readBody();
    const ModelInfo model = modelNamedIn(body, exchange.services.catalogue);
    std::vector<Token> tokens;
    for (const Field& token : body["tokens"].items())
        tokens.push_back(token.integer(0, model.vocabulary - 1));
    exchange.send({{"content", tokenizerOf(model).spell(tokens)}});
}

void tellProperties(Exchange& exchange) {
    const Dispatcher& dispatcher = exchange.services.dispatcher;
    const ServedModel served = exchange.services.catalogue.describe({});
    const ModelInfo& model = served.info;
    const ModelTokenizer& tokenizer = tokenizerOf(model);
    const auto spelt = [&](std::optional<Token> token) { return token ? tokenizer.spell({&*token, 1}) : ""; };
    const Sampling sampling = dispatcher.options().samplingFor(model);
    const Json params = {{"n_predict", -1},
                         {"temperature", sampling.temperature},
                         {"top_k", sampling.topK},
                         {"top_p", sampling.topP},
                         {"min_p", sampling.minP},
                         {"repeat_last_n", sampling.repeatLastN},
                         {"repeat_penalty", sampling.repeatPenalty},
                         {"presence_penalty", sampling.presencePenalty},
                         {"frequency_penalty", sampling.frequencyPenalty}};
    const std::string& ownTemplate = dispatcher.options().templateSource;
    exchange.send({{"default_generation_settings", {{"n_ctx", served.context}, {"params", params}}},
                   {"total_slots", dispatcher.parallel()},
                   {"model_alias", model.name},
                   {"model_path", toUtf8(model.path.filename())},
                   {"modalities", {{"vision", model.eyesight.has_value()}, {"audio", false}}},
                   {"chat_template", ownTemplate.empty() ? model.chatTemplate : ownTemplate},
                   {"bos_token", spelt(tokenizer.startToken())},
                   {"eos_token", spelt(tokenizer.endToken())},
                   {"build_info", "Parlor " PARLOR_VERSION},
                   {"is_sleeping", !dispatcher.roster()->isAwake}});
}

/// In Prometheus' text format, under the names that dashboards for llama.cpp read.
void tellMetrics(Exchange& exchange) {
    const Totals totals = exchange.services.dispatcher.totals();
    const std::vector<Progress> requests = exchange.services.dispatcher.requests();
    const auto waiting = std::ranges::count(requests, Progress::Stage::Waiting, &Progress::stage);
    const auto ratio = [](auto amount, auto per) {
        return per > 0 ? static_cast<double>(amount) / static_cast<double>(per) : 0;
    };
    std::string text;
    const auto add = [&](std::string_view name, auto value, const char* help) {
        text += fmt::format("# HELP llamacpp:{0} {1}\n# TYPE llamacpp:{0} {2}\nllamacpp:{0} {3}\n", name, help,
                            name.ends_with("_total") ? "counter" : "gauge", value);
    };
    add("prompt_tokens_total", totals.readTokens, "Tokens of prompts that were read.");
    add("prompt_tokens_cached_total", totals.cachedTokens, "Tokens of prompts that a cache already had.");
    add("prompt_seconds_total", totals.readingSeconds, "The time that replies spent reading.");
    add("tokens_predicted_total", totals.replyTokens, "Tokens that were written.");
    add("tokens_predicted_seconds_total", totals.writingSeconds, "The time that replies spent writing.");
    add("n_decode_total", totals.steps, "Steps, each of all the replies under way.");
    add("n_busy_slots_per_decode", ratio(totals.repliesInSteps, totals.steps), "Replies in a step, on average.");
    add("prompt_tokens_seconds", ratio(totals.readTokens, totals.readingSeconds), "A reply's speed of reading.");
    add("predicted_tokens_seconds", ratio(totals.replyTokens, totals.writingSeconds), "A reply's speed of writing.");
    add("requests_processing", std::ssize(requests) - waiting, "Requests under way.");
    add("requests_deferred", waiting, "Requests that wait for their turn.");
    exchange.client.setHeader("Content-Type", "text/plain; version=0.0.4");
    exchange.client.respond(200, std::move(text));
}

/// Anyone may ask, so it does not even say whether a model is loaded.
void tellHealth(Exchange& exchange) {
    exchange.send({{"status", "ok"}});
}

} // namespace

Dialect llamaCppDialect() {
    return {{{"GET", "/v1/health", tellHealth, false},
             {"POST", "/completion", answerNativeCompletion},
             {"POST", "/infill", answerInfill},
             {"POST", "/tokenize", answerTokenize},
             {"POST", "/detokenize", answerDetokenize},
             {"GET", "/props", tellProperties},
             {"GET", "/metrics", tellMetrics}},
            llamaCppError};
}

} // namespace parlor::server
