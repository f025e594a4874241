#include "app/server/dialects/dialects.h"
#include "app/server/exchange/conversation.h"
#include "app/server/exchange/reply_options.h"

#include <map>

namespace parlor::server {
namespace {

Json anthropicError(const ApiError& error) {
    static const std::map<int, const char*> types = {
        {401, "authentication_error"}, {403, "permission_error"}, {404, "not_found_error"},
        {413, "request_too_large"},    {500, "api_error"},        {503, "api_error"}};
    const auto known = types.find(error.status);
    const char* type = error.code == "queue_full" ? "overloaded_error"
                       : known != types.end()     ? known->second
                                                  : "invalid_request_error";
    // Clients that shorten a conversation and try again look for these words.
    const std::string start = error.code == "context_length_exceeded" ? "The prompt is too long. " : "";
    return {{"type", "error"}, {"error", {{"type", type}, {"message", start + error.what()}}}};
}

void readBlocks(const Field& content, Message& message);

/// One of those that any message may have.
void readBlock(const Field& block, Message& message) {
    const std::string type = block["type"].string();
    const Field source = block["source"];
    const std::string sourceType = memberOf(source, "type").stringOr("");
    if (type == "text") {
        // Claude Code starts its system prompt with a line for Anthropic's servers that differs in every request.
        if (const std::string text = block["text"].string();
            message.role != "system" || !text.starts_with("x-anthropic-billing-header:"))
            addText(message, text);
    } else if (type == "image" && sourceType == "base64") {
        addEncodedPicture(message, source["data"]);
    } else if (type == "document" && (sourceType == "text" || sourceType == "content")) {
        for (const Field& text : {block["title"], block["context"], source["data"]})
            if (text)
                addText(message, text.string());
        readBlocks(source["content"], message);
    } else if (type == "image" || type == "document") {
        throw ApiError::unsupported(source.path(), "Send a picture in base64, and a document as text.");
    } else if (type == "search_result") {
        addText(message, block["title"].string() + " (" + source.string() + ")");
        readBlocks(block["content"], message);
    } else if (type == "tool_reference") {
        addText(message, block["tool_name"].string());
    } else {
        refusePart(block, type);
    }
}

void readBlocks(const Field& content, Message& message) {
    if (content.isString())
        addText(message, content.string());
    else
        for (const Field& block : content.items())
            readBlock(block, message);
}

/// Each result in a user's turn becomes a message of its own. Turns of one role in a row are one.
void readTurn(const Field& turn, std::vector<Message>& messages) {
    const std::string role = turn["role"].string();
    if (role != "user" && role != "assistant" && role != "system")
        turn["role"].refuse("must be user, assistant or system.");
    const auto own = [&]() -> Message& {
        return !messages.empty() && messages.back().role == role ? messages.back()
                                                                 : messages.emplace_back(Message{role, {}});
    };
    const Field content = turn["content"];
    if (!content.isList()) {
        addText(own(), content.string());
        return;
    }
    for (const Field& block : content.items()) {
        const std::string type = block["type"].string();
        if (type == "tool_result" && role == "user") {
            Message& result =
                messages.emplace_back(Message{"tool", block["is_error"].booleanOr(false) ? "Error:" : ""});
            result.toolCallId = block["tool_use_id"].string();
            readBlocks(block["content"], result);
        } else if (type == "tool_use" && role == "assistant") {
            own().toolCalls.push_back(readCall(block["name"], block["input"], block["id"]));
        } else if (type == "thinking" && role == "assistant") {
            own().thinking += block["thinking"].string();
        } else if (type != "redacted_thinking") {
            readBlock(block, own());
        }
    }
}

ToolOptions readAnthropicTools(const Field& body) {
    ToolList tools;
    for (const Field& tool : body["tools"].items(limits::tools)) {
        requireFunction(tool, "custom");
        tools.addFlat(tool, "input_schema");
    }
    const Field choice = body["tool_choice"];
    const std::string type = choice ? choice["type"].string() : "auto";
    if (type == "tool")
        tools.allow(choice["name"]);
    else if (type != "auto" && type != "any" && type != "none")
        choice["type"].refuse("must be auto, any, tool or none.");
    const bool isParallel = type != "tool" && !choice["disable_parallel_tool_use"].booleanOr(false);
    return tools.options(type == "any" || type == "tool" ? "required" : type, isParallel, choice);
}

Request readMessagesRequest(Job job, const Field& body) {
    refuseUnsupported(body, {{"container", nullptr}, {"mcp_servers", nullptr}, {"n", 1}});
    refuseMisplaced(body, {"response_format"}, "Send 'output_config.format'.");
    Request request = readRequest(job, body);
    request.stream &= job == Job::Chat;
    request.streamsCalls = request.stream;
    Message system{"system", {}};
    readBlocks(body["system"], system);
    if (!system.content.empty())
        request.messages.push_back(std::move(system));
    const std::vector<Field> turns = body["messages"].items(limits::messages);
    if (turns.empty())
        body["messages"].refuse("must list at least one message.");
    for (const Field& turn : turns)
        readTurn(turn, request.messages);
    finishConversation(request, body["messages"]);
    request.chat.tools = readAnthropicTools(body);
    if (const Field format = firstGiven({body["output_config"]["format"], body["output_format"]}))
        request.chat.jsonSchema = readSchema(format["schema"]);

    // Here a model thinks only on request, and clients take the first block for the answer otherwise.
    readThinking(body, request);
    const bool thinks = request.chat.thinking.value_or(false);
    if (thinks)
        readEffort(body["output_config"]["effort"], request);
    request.chat.thinking = thinks;
    request.showsThinking &= thinks && memberOf(body["thinking"], "display").stringOr("") != "omitted";
    if (job == Job::Chat || request.messages.back().toolCalls.empty())
        continueLastReply(request, body["messages"]);
    return request;
}

class AnthropicWriter final : public Writer {
public:
    Json whole(const Ticket::Start& start, const std::vector<Reply>& replies) override {
        const Reply& reply = replies.front();
        const Ending ending = reply.ending.value_or(Ending());
        Json message = messageOf({start.model, ending.usage});
        for (const Piece& piece : reply.pieces) {
            message["content"].push_back(blockOf(piece));
            hasCalls_ |= piece.kind == Piece::Kind::Call;
        }
        message.update(stopOf(ending));
        return message;
    }

    std::string keepAlive() const override { return typedEventOf({{"type", "ping"}}); }

    std::string opening(const Ticket::Start& start) override {
        return typedEventOf({{"type", "message_start"}, {"message", messageOf(start)}});
    }

    std::string piece(std::size_t /*choice*/, const Piece& piece) override {
        using enum Piece::Kind;
        std::string events;
        if (!open_ || !piece.continues(*open_)) {
            events = closeBlock();
            open_ = piece.kind;
            hasCalls_ |= piece.kind == Call;
            Json block = blockOf({.kind = piece.kind, .name = piece.name, .id = piece.id});
            if (piece.kind == Thinking)
                block["signature"] = "";
            events += typedEventOf({{"type", "content_block_start"}, {"index", blocks_}, {"content_block", block}});
        }
        if (piece.kind == Thinking)
            return events + delta("thinking_delta", "thinking", piece.text);
        if (piece.kind == Text)
            return events + delta("text_delta", "text", piece.text);
        return events + delta("input_json_delta", "partial_json", piece.text);
    }

    std::string ending(std::size_t /*choice*/, const Ending& ending) override {
        return closeBlock() +
               typedEventOf({{"type", "message_delta"}, {"delta", stopOf(ending)}, {"usage", usageOf(ending.usage)}}) +
               typedEventOf({{"type", "message_stop"}});
    }

    std::string failure(const ApiError& error) override { return typedEventOf(anthropicError(error)); }

private:
    /// Nothing checks it, but clients do not send back thinking that has none.
    static constexpr const char* signature = "unsigned";

    static Json usageOf(const Usage& usage) {
        return {{"input_tokens", usage.readTokens()},
                {"cache_creation_input_tokens", 0},
                {"cache_read_input_tokens", usage.cachedTokens},
                {"output_tokens", usage.replyTokens}};
    }

    static Json messageOf(const Ticket::Start& start) {
        return {{"id", newId("msg_")},      {"type", "message"},
                {"role", "assistant"},      {"model", start.model},
                {"content", Json::array()}, {"stop_reason", nullptr},
                {"stop_sequence", nullptr}, {"usage", usageOf(start.usage)}};
    }

    static Json blockOf(const Piece& piece) {
        if (piece.kind == Piece::Kind::Thinking)
            return {{"type", "thinking"}, {"thinking", piece.text}, {"signature", signature}};
        if (piece.kind == Piece::Kind::Text)
            return {{"type", "text"}, {"text", piece.text}};
        return {{"type", "tool_use"}, {"id", piece.id}, {"name", piece.name}, {"input", argumentsOf(piece)}};
    }

    Json stopOf(const Ending& ending) const {
        using enum Ending::Reason;
        const char* reason = ending.reason == ContextFull  ? "model_context_window_exceeded"
                             : ending.isCut()              ? "max_tokens"
                             : hasCalls_                   ? "tool_use"
                             : ending.reason == StopString ? "stop_sequence"
                                                           : "end_turn";
        return {{"stop_reason", reason}, {"stop_sequence", hasCalls_ ? Json() : orNull(ending.stopString)}};
    }

    std::string delta(const char* type, const char* name, const std::string& text) const {
        return typedEventOf(
            {{"type", "content_block_delta"}, {"index", blocks_}, {"delta", {{"type", type}, {name, text}}}});
    }

    std::string closeBlock() {
        if (!open_)
            return {};
        const std::string signing =
            open_ == Piece::Kind::Thinking ? delta("signature_delta", "signature", signature) : "";
        open_.reset();
        return signing + typedEventOf({{"type", "content_block_stop"}, {"index", blocks_++}});
    }

    std::optional<Piece::Kind> open_;
    int blocks_ = 0; ///< That have been closed.
    bool hasCalls_ = false;
};

void createMessage(Exchange& exchange) {
    AnthropicWriter writer;
    exchange.submit(readMessagesRequest(Job::Chat, exchange.readBody())).send(writer);
}

void countTokens(Exchange& exchange) {
    const Usage usage = exchange.submit(readMessagesRequest(Job::Counting, exchange.readBody())).await().start.usage;
    exchange.send({{"input_tokens", usage.promptTokens}});
}

} // namespace

Dialect anthropicDialect() {
    return {{{"POST", "/v1/messages", createMessage}, {"POST", "/v1/messages/count_tokens", countTokens}},
            anthropicError};
}

} // namespace parlor::server
