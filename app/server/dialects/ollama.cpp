#include "app/server/dialects/dialects.h"
#include "app/server/dialects/embeddings.h"
#include "app/server/dialects/ollama_models.h"
#include "app/server/exchange/conversation.h"
#include "app/server/exchange/reply_options.h"

#include <fmt/core.h>

namespace parlor::server {
namespace {

/// Clients turn features on by it, so it is that of the Ollama whose API this follows.
constexpr const char* ollamaVersion = "0.12.11";
constexpr const char* noChanges =
    "Requests cannot download, change or delete models. Use Parlor's library, or parlor-cli.";

Json ollamaError(const ApiError& error) {
    return {{"error", error.what()}};
}

/// The `context` of /api/generate is a list of numbers that its client only sends back. Ollama's are tokens, and ours
/// are the turns as JSON, three bytes to a number.
Json contextOf(const std::vector<Message>& messages) {
    Json turns = Json::array();
    for (const Message& message : messages)
        if (message.role != "system")
            turns.push_back(Json::array({message.role, message.content}));
    std::string text = textOf(turns);
    text.append((3 - text.size() % 3) % 3, ' ');
    Json numbers = Json::array();
    const auto byte = [&](std::size_t at) { return static_cast<unsigned>(static_cast<unsigned char>(text[at])); };
    for (std::size_t at = 0; at < text.size(); at += 3)
        numbers.push_back(byte(at) << 16U | byte(at + 1) << 8U | byte(at + 2));
    return numbers;
}

void readContext(const Field& context, std::vector<Message>& messages) try {
    std::string text;
    for (const Field& number : context.items())
        for (const unsigned shift : {16U, 8U, 0U})
            text += static_cast<char>(static_cast<unsigned>(number.integer(0)) >> shift);
    const Json turns = text.empty() ? Json::array() : parseJson(text);
    for (const Field& turn : Field(turns).items())
        messages.push_back({turn.items().at(0).string() == "user" ? "user" : "assistant", turn.items().at(1).string()});
} catch (const std::exception&) {
    context.refuse("is not one that Parlor gave.");
}

class OllamaWriter final : public Writer {
public:
    OllamaWriter(const Request& request, bool isGenerate) : request_(request), isGenerate_(isGenerate) {}

    Json whole(const Ticket::Start& start, const std::vector<Reply>& replies) override {
        model_ = start.model;
        Json line = lineOf(replies.front());
        return finish(line, replies.front().ending.value_or(Ending()));
    }

    const char* streamType() const override { return "application/x-ndjson"; }
    /// Its clients take every line for a part of the reply.
    std::string keepAlive() const override { return {}; }

    std::string opening(const Ticket::Start& start) override {
        model_ = start.model;
        return {};
    }

    std::string piece(std::size_t /*choice*/, const Piece& piece) override { return textOf(lineOf({{piece}})) + "\n"; }

    std::string ending(std::size_t /*choice*/, const Ending& ending) override {
        Json line = lineOf({});
        return textOf(finish(line, ending)) + "\n";
    }

    std::string failure(const ApiError& error) override { return textOf(ollamaError(error)) + "\n"; }

    Json lineOf(const Reply& reply) {
        const Piece answer = reply.joined(Piece::Kind::Text);
        answer_ += answer.text;
        Json line = {{"model", model_}, {"created_at", timeText(millisecondsNow())}};
        Json message =
            isGenerate_ ? Json{{"response", answer.text}} : Json{{"role", "assistant"}, {"content", answer.text}};
        if (const std::string thinking = reply.joined(Piece::Kind::Thinking).text; !thinking.empty())
            message["thinking"] = thinking;
        for (const Piece& call : reply.pieces)
            if (call.kind == Piece::Kind::Call)
                message["tool_calls"].push_back(
                    {{"id", call.id},
                     {"function", {{"index", calls_++}, {"name", call.name}, {"arguments", argumentsOf(call)}}}});
        line.update(isGenerate_ ? message : Json{{"message", message}});
        if (!answer.tokens.empty())
            line["logprobs"] = oddsOf(answer.tokens);
        line["done"] = false;
        return line;
    }

private:
    Json& finish(Json& line, const Ending& ending) const {
        // Clients divide by them.
        const auto nanoseconds = [](double seconds) { return std::max<std::int64_t>(std::llround(seconds * 1e9), 1); };
        const std::chrono::duration<double> total = std::chrono::steady_clock::now() - arrival_;
        const Usage& usage = ending.usage;
        line.update({{"done", true},
                     {"done_reason", ending.isCut() ? "length" : "stop"},
                     {"total_duration", nanoseconds(total.count())},
                     {"load_duration", 0},
                     {"prompt_eval_count", usage.promptTokens},
                     {"prompt_eval_duration", nanoseconds(usage.readingSeconds)},
                     {"eval_count", usage.replyTokens},
                     {"eval_duration", nanoseconds(usage.writingSeconds)}});
        if (isGenerate_ && request_.job == Job::Chat) {
            std::vector<Message> turns = request_.messages;
            turns.push_back({"assistant", answer_});
            line["context"] = contextOf(turns);
        }
        return line;
    }

    const Request& request_;
    bool isGenerate_;
    std::chrono::steady_clock::time_point arrival_ = std::chrono::steady_clock::now();
    std::string model_;
    std::string answer_;
    int calls_ = 0;
};

/// Most of its clients give calls no ids, and name the tool of a result.
void readOllamaMessage(const Field& given, std::vector<Message>& messages, std::vector<ToolCall>& unanswered) {
    Message message{given["role"].string(), {}, given["thinking"].stringOr("")};
    if (message.role != "system" && message.role != "user" && message.role != "assistant" && message.role != "tool")
        given["role"].refuse("must be system, user, assistant or tool.");
    for (const Field& image : given["images"].items())
        addEncodedPicture(message, image);
    message.content = given["content"].stringOr("");
    for (const Field& each : given["tool_calls"].items(limits::tools)) {
        ToolCall& call = message.toolCalls.emplace_back(
            readCall(each["function"]["name"], each["function"]["arguments"], each["id"]));
        if (call.id.empty())
            call.id = fmt::format("c{:05}{:03}", messages.size(), message.toolCalls.size());
    }
    if (message.role == "assistant")
        unanswered = message.toolCalls;
    if (message.role == "tool" && !unanswered.empty()) {
        const std::string id = given["tool_call_id"].stringOr("");
        auto call = std::ranges::find(unanswered, id, &ToolCall::id);
        if (call == unanswered.end())
            call = std::ranges::find(unanswered, given["tool_name"].stringOr(""), &ToolCall::name);
        call = call == unanswered.end() ? unanswered.begin() : call;
        message.toolCallId = call->id;
        unanswered.erase(call);
    }
    messages.push_back(std::move(message));
}

Request readOllamaRequest(const Field& body) {
    refuseUnsupported(body, {{"template", nullptr}, {"n", 1}});
    refuseMisplaced(body, {"response_format"}, "Send 'format'.");
    Request request = readRequest(Job::Chat, body);
    request.stream = body["stream"].booleanOr(true);
    readThinking(body, request);
    readOdds(body, body["logprobs"].booleanOr(false), request);
    if (const Field format = body["format"]; format.json().is_object())
        request.chat.jsonSchema = readSchema(format);
    else if (format.stringOr("") == "json")
        request.chat.jsonSchema = anyObject;
    else if (!format.stringOr("").empty())
        format.refuse(R"(must be "json" or a JSON Schema.)");
    return request;
}

/// A request with nothing to answer has Ollama load its model. One that would unload it is not heeded.
void answerEmptyRequest(Exchange& exchange, const Field& body, bool isGenerate) {
    const Request probe{.job = Job::Counting, .model = body["model"].stringOr(""), .messages = {{"user", "Hello"}}};
    const Json& keepAlive = body["keep_alive"].json();
    const bool unloads = keepAlive == 0 || keepAlive == "0" || keepAlive == "0s" || keepAlive == "0m";
    OllamaWriter writer(probe, isGenerate);
    writer.opening(unloads ? Ticket::Start{probe.model} : exchange.submit(probe).await().start);
    Json line = writer.lineOf({});
    line.update({{"done", true}, {"done_reason", unloads ? "unload" : "load"}});
    exchange.send(line);
}

void answerOllama(Exchange& exchange, Request request, bool isGenerate) {
    Follower follower = exchange.submit(std::move(request));
    OllamaWriter writer(follower.request(), isGenerate);
    follower.send(writer);
}

void answerOllamaChat(Exchange& exchange) {
    const Field body = exchange.readBody();
    refuseMisplaced(body, {"prompt", "system", "images"}, "Send it in 'messages', or use /api/generate.");
    Request request = readOllamaRequest(body);
    std::vector<ToolCall> unanswered;
    for (const Field& message : body["messages"].items(limits::messages))
        readOllamaMessage(message, request.messages, unanswered);
    if (request.messages.empty()) {
        answerEmptyRequest(exchange, body, false);
        return;
    }
    finishConversation(request, body["messages"]);
    ToolList tools;
    for (const Field& tool : body["tools"].items(limits::tools))
        tools.addNested(tool);
    request.chat.tools = tools.options("auto", true, body["tools"]);
    continueLastReply(request, body["messages"]);
    answerOllama(exchange, std::move(request), false);
}

void answerGenerate(Exchange& exchange) {
    const Field body = exchange.readBody();
    refuseMisplaced(body, {"messages", "tools"}, "It is for /api/chat.");
    Request request = readOllamaRequest(body);
    const std::string prompt = body["prompt"].stringOr("");
    const std::string suffix = body["suffix"].stringOr("");
    if (prompt.empty() && suffix.empty() && body["images"].json().empty()) {
        answerEmptyRequest(exchange, body, true);
        return;
    }
    if (body["raw"].booleanOr(false) || !suffix.empty()) {
        refuseUnsupported(body, {{"format", nullptr}, {"images", nullptr}, {"context", nullptr}});
        request.job = Job::Completion;
        request.prompts.push_back({prompt});
        if (!suffix.empty())
            request.suffix = suffix;
    } else {
        if (const std::string system = body["system"].stringOr(""); !system.empty())
            request.messages.push_back({"system", system});
        readContext(body["context"], request.messages);
        Message& question = request.messages.emplace_back(Message{"user", {}});
        for (const Field& image : body["images"].items())
            addEncodedPicture(question, image);
        question.content = prompt;
        finishConversation(request, body["context"]);
    }
    answerOllama(exchange, std::move(request), true);
}

void answerEmbed(Exchange& exchange) {
    const auto arrival = std::chrono::steady_clock::now();
    const Field body = exchange.readBody();
    refuseMisplaced(body, {"prompt"}, "Send 'input'.");
    // As in Ollama, an empty one only loads the model.
    const bool isEmpty = body["input"].json().empty() || body["input"].json() == Json("");
    const Vectors made = embed(exchange, body, isEmpty ? Field(Json()) : body["input"], true);
    exchange.send({{"model", made.model},
                   {"embeddings", made.vectors},
                   {"total_duration", std::chrono::nanoseconds(std::chrono::steady_clock::now() - arrival).count()},
                   {"load_duration", 0},
                   {"prompt_eval_count", made.tokens}});
}

/// The older route, for one text.
void answerOneEmbedding(Exchange& exchange) {
    const Field body = exchange.readBody();
    body["prompt"].string();
    exchange.send({{"embedding", embed(exchange, body, body["prompt"], true).vectors.front()}});
}

void refuseChange(Exchange& /*exchange*/) {
    throw ApiError(403, noChanges);
}

/// Clients pull a model that they could not find, and show only this refusal.
void refusePull(Exchange& exchange) try {
    const Field body = exchange.readBody();
    exchange.services.catalogue.called(firstGiven({body["name"], body["model"]}).stringOr(""));
    refuseChange(exchange);
} catch (const ApiError& error) {
    if (error.status != 404)
        throw;
    throw ApiError(403, fmt::format("{} {}", error.what(), noChanges));
}

void tellVersion(Exchange& exchange) {
    exchange.send({{"version", ollamaVersion}, {"parlor", PARLOR_VERSION}});
}

/// Its clients look here to see whether it runs.
void greet(Exchange& exchange) {
    exchange.client.setHeader("Content-Type", "text/plain; charset=utf-8");
    exchange.client.respond(200, "Parlor is running");
}

} // namespace

Dialect ollamaDialect() {
    return {{{"POST", "/api/chat", answerOllamaChat},
             {"POST", "/api/generate", answerGenerate},
             {"POST", "/api/embed", answerEmbed},
             {"POST", "/api/embeddings", answerOneEmbedding},
             {"GET", "/api/tags", listTags},
             {"POST", "/api/show", showModel},
             {"GET", "/api/ps", listRunning},
             {"GET", "/api/version", tellVersion},
             {"GET", "/", greet},
             {"HEAD", "/", greet},
             {"POST", "/api/pull", refusePull},
             {"POST", "/api/push", refuseChange},
             {"POST", "/api/create", refuseChange},
             {"POST", "/api/copy", refuseChange},
             {"POST", "/api/blobs/", refuseChange},
             {"DELETE", "/api/delete", refuseChange}},
            ollamaError};
}

} // namespace parlor::server
