#include "app/server/dialects/dialects.h"
#include "app/server/dialects/openai_writer.h"
#include "app/server/exchange/conversation.h"
#include "app/server/exchange/reply_options.h"

namespace parlor::server {
namespace {

void readChatContent(const Field& content, Message& message) {
    if (content.isString()) {
        message.content = content.string();
        return;
    }
    if (content && !content.isList())
        content.refuse("must be a string or a list of parts.");
    for (const Field& part : content.items()) {
        const std::string type = part["type"].string();
        // Some clients give the URL in place of the object that holds it.
        if (const Field image = part["image_url"]; type == "image_url" && message.role == "user")
            addPicture(message, (image.isString() ? image : image["url"]).string(), image, memberOf(image, "detail"));
        else if (type == "text" || type == "refusal")
            addText(message, part[type.c_str()].string());
        else if (type == "image_url")
            throw ApiError::unsupported(part.path(), "Only a user's message can have a picture.");
        else
            refusePart(part, type);
    }
}

Message readChatMessage(const Field& given) {
    Message message{given["role"].string(), {}};
    readChatContent(given["content"], message);
    for (const char* name : {"function_call", "audio"})
        if (given[name])
            throw ApiError::unsupported(given[name].path());
    if (message.role == "assistant") {
        message.thinking = given["reasoning_content"].stringOr(given["reasoning"].stringOr(""));
        for (const Field& call : given["tool_calls"].items(limits::tools)) {
            requireFunction(call);
            message.toolCalls.push_back(readCall(call["function"]["name"], call["function"]["arguments"], call["id"]));
        }
        return message;
    }
    if (message.role == "tool")
        message.toolCallId = given["tool_call_id"].string();
    else if (message.role == "developer")
        message.role = "system";
    else if (message.role != "system" && message.role != "user")
        given["role"].refuse("must be system, developer, user, assistant or tool.");
    if (const Field content = given["content"]; !content)
        throw ApiError::invalid(content.path(), "is required.", "missing_required_parameter");
    // Templates have no place for a speaker's name. An assistant's is left out, or the model would write it too.
    if (const std::string name = given["name"].stringOr(""); !name.empty() && message.role != "tool") {
        message.content.insert(0, name + ": ");
        for (Picture& picture : message.pictures)
            picture.place += name.size() + 2;
    }
    return message;
}

ToolOptions readChatTools(const Field& body) {
    ToolList tools;
    for (const Field& tool : body["tools"].items(limits::tools))
        tools.addNested(tool);
    const auto allow = [&](const Field& tool) {
        requireFunction(tool);
        tools.allow(tool["function"]["name"]);
    };
    const Field choice = body["tool_choice"];
    const bool isParallel = body["parallel_tool_calls"].booleanOr(true);
    if (!choice.json().is_object())
        return tools.options(choice.stringOr("auto"), isParallel, choice);
    if (choice["type"].string() != "allowed_tools") {
        allow(choice);
        return tools.options("required", false, choice);
    }
    std::ranges::for_each(choice["allowed_tools"]["tools"].items(limits::tools), allow);
    return tools.options(tools.isNarrowed() ? choice["allowed_tools"]["mode"].string() : "none", isParallel, choice);
}

std::string readResponseFormat(const Field& format) {
    const std::string type = format ? format["type"].string() : "text";
    if (type == "json_schema") {
        format["json_schema"].object();
        return format["json_schema"]["schema"] ? readSchema(format["json_schema"]["schema"]) : "{}";
    }
    // llama.cpp takes a schema here too.
    if (type == "json_object")
        return format["schema"] ? readSchema(format["schema"]) : anyObject;
    if (type != "text")
        format["type"].refuse("must be text, json_object or json_schema.");
    return {};
}

void answerOpenAi(Exchange& exchange, const Field& body, Request request) {
    refuseUnsupported(body, {{"format", "text"}});
    readCopies(body, request);
    const bool streamsUsage = body["stream_options"]["include_usage"].booleanOr(false);
    Follower follower = exchange.submit(std::move(request));
    OpenAiWriter writer(follower.request(), streamsUsage);
    follower.send(writer);
}

void answerChat(Exchange& exchange) {
    const Field body = exchange.readBody();
    refuseMisplaced(body, {"prompt", "suffix", "echo"}, "It is for /v1/completions.");
    refuseMisplaced(body, {"system", "instructions"}, "Send a message with the role 'system'.");
    Request request = readRequest(Job::Chat, body);
    request.streamsCalls = request.stream;
    for (const Field& message : body["messages"].items(limits::messages))
        request.messages.push_back(readChatMessage(message));
    finishConversation(request, body["messages"]);
    request.chat.tools = readChatTools(body);
    request.chat.jsonSchema = readResponseFormat(body["response_format"]);
    readThinking(body, request);
    readOdds(body, body["logprobs"].booleanOr(false), request);

    // These two are vLLM's.
    const Field continues = body["continue_final_message"];
    const Field startsAnew = body["add_generation_prompt"];
    if (continues.booleanOr(!startsAnew.booleanOr(false))) {
        if ((continues || startsAnew) && request.messages.back().role != "assistant")
            firstGiven({continues, startsAnew}).refuse("needs the last message to be an assistant's.");
        continueLastReply(request, body["messages"]);
    }
    answerOpenAi(exchange, body, std::move(request));
}

void answerCompletion(Exchange& exchange) {
    const Field body = exchange.readBody();
    refuseMisplaced(body, {"messages", "tools", "response_format"}, "It is for /v1/chat/completions.");
    Request request = readRequest(Job::Completion, body);
    readPrompts(body["prompt"], request);
    request.spellsControlTokens = !body["skip_special_tokens"].booleanOr(true);
    request.echoes = body["echo"].booleanOr(false);
    if (const Field suffix = body["suffix"]) {
        request.suffix = suffix.string();
        if (std::ranges::any_of(request.prompts, [](const Prompt& prompt) { return !prompt.tokens.empty(); }))
            suffix.refuse("needs a prompt of text, and not of tokens.");
        if (request.echoes && !suffix.string().empty())
            suffix.refuse("does not go with 'echo'.");
    }
    if (const Field logprobs = body["logprobs"]; logprobs && logprobs.json() != false) {
        request.reply.alternatives = logprobs.integer(0, limits::alternatives);
        request.reply.scoresPrompt = request.echoes;
    }
    answerOpenAi(exchange, body, std::move(request));
}

/// With the fields that Anthropic's clients need of the same route.
Json modelEntry(const LibraryModel& model) {
    return {{"id", model.name},
            {"object", "model"},
            {"created", model.changed / 1000},
            {"owned_by", "parlor"},
            {"type", "model"},
            {"display_name", model.name},
            {"created_at", timeText(model.changed)},
            {"lifecycle", "active"}};
}

/// The context goes by the names that OpenRouter, vLLM, Anthropic and llama.cpp have for it.
void addSizes(Json& entry, const ServedModel& served) {
    for (const char* name : {"context_length", "max_model_len", "max_input_tokens"})
        entry[name] = served.context;
    const ModelInfo& info = served.info;
    entry["meta"] = {{"n_ctx", served.context},
                     {"n_ctx_train", info.trainedContext},
                     {"n_vocab", info.vocabulary},
                     {"n_params", info.parameters},
                     {"size", info.weightBytes}};
}

void listModels(Exchange& exchange) {
    Catalogue& catalogue = exchange.services.catalogue;
    const auto roster = exchange.services.dispatcher.roster();
    Json list = Json::array();
    for (const LibraryModel& model : catalogue.all()) {
        list.push_back(modelEntry(model));
        // Opening every model of a library would take seconds.
        if (const auto& guest = roster->guest; model.path.empty() || (guest && model.path == guest->info.path))
            addSizes(list.back(), catalogue.describe(model));
    }
    exchange.send({{"object", "list"}, {"data", list}, {"has_more", false}});
}

void describeModel(Exchange& exchange) {
    const LibraryModel model = exchange.services.catalogue.called(exchange.tail);
    Json entry = modelEntry(model);
    if (model.kind == LibraryModel::Kind::Chat)
        addSizes(entry, exchange.services.catalogue.describe(model));
    exchange.send(entry);
}

} // namespace

Json openAiError(const ApiError& error) {
    return {{"error",
             {{"message", error.what()},
              {"type", error.status >= 500 ? "server_error" : "invalid_request_error"},
              {"param", orNull(error.param)},
              {"code", orNull(error.code)}}}};
}

Dialect openAiDialect() {
    return {{{"POST", "/v1/chat/completions", answerChat},
             {"POST", "/v1/completions", answerCompletion},
             {"GET", "/v1/models", listModels},
             {"GET", "/v1/models/", describeModel}},
            openAiError};
}

} // namespace parlor::server
