#include "app/server/dialects/dialects.h"
#include "app/server/dialects/response_store.h"
#include "app/server/dialects/responses_writer.h"
#include "app/server/exchange/conversation.h"
#include "app/server/exchange/reply_options.h"

namespace parlor::server {
namespace {

void readItemContent(const Field& content, Message& message) {
    if (!content.isList()) {
        addText(message, content.string());
        return;
    }
    for (const Field& part : content.items()) {
        const std::string type = part["type"].string();
        if (type == "input_text" || type == "output_text" || type == "text" || type == "refusal")
            addText(message, part[type == "refusal" ? "refusal" : "text"].string());
        else if (type == "input_image" && !part["file_id"])
            addPicture(message, part["image_url"].string(), part["image_url"], part["detail"]);
        else if (type == "input_image")
            throw ApiError::unsupported(part["file_id"].path(), "Send the picture in a data: URL.");
        else
            refusePart(part, type);
    }
}

/// One turn of an assistant's is several items: its thinking, its text, and each of its calls.
Message& assistantTurn(std::vector<Message>& messages, bool startsWithThis) {
    const bool goesOn = !messages.empty() && messages.back().role == "assistant" &&
                        (!startsWithThis || messages.back().content.empty() || !messages.back().toolCalls.empty());
    return goesOn ? messages.back() : messages.emplace_back(Message{"assistant", {}});
}

bool isUnfinishedMessage(const Field& item) {
    return item["role"].stringOr("") == "assistant" && item["status"].stringOr("completed") != "completed";
}

/// `continuesLast` if it follows an unfinished message.
void readItem(const Field& item, bool continuesLast, std::vector<Message>& messages) {
    const std::string type = item["type"].stringOr("message");
    if (type == "message" && continuesLast && item["role"].string() == "assistant") {
        Message rest{"assistant", {}};
        readItemContent(item["content"], rest);
        messages.back().content += rest.content;
    } else if (type == "message") {
        const std::string role = item["role"].string();
        if (role != "user" && role != "assistant" && role != "system" && role != "developer")
            item["role"].refuse("must be system, developer, user or assistant.");
        readItemContent(item["content"], role == "assistant"
                                             ? assistantTurn(messages, true)
                                             : messages.emplace_back(Message{role == "user" ? role : "system", {}}));
    } else if (type == "reasoning") {
        std::string& thinking = assistantTurn(messages, true).thinking;
        for (const Field& part : (item["content"].json().empty() ? item["summary"] : item["content"]).items())
            thinking += (thinking.empty() ? "" : "\n\n") + part["text"].string();
    } else if (type == "function_call") {
        assistantTurn(messages, false).toolCalls.push_back(readCall(item["name"], item["arguments"], item["call_id"]));
    } else if (type == "function_call_output") {
        const Message result{.role = "tool", .content = {}, .toolCallId = item["call_id"].stringOr("")};
        readItemContent(item["output"], messages.emplace_back(result));
    } else {
        throw ApiError::unsupported(item.path(), "It is of the type '" + type +
                                                     "', and Parlor reads only messages, reasoning, and functions' "
                                                     "calls and outputs.");
    }
}

/// With what they refer to in place of references.
Json inputItems(const Field& input, ResponseStore& store) {
    if (input.isString())
        return Json::array({{{"role", "user"}, {"content", input.json()}}});
    Json items = Json::array();
    std::size_t referredBytes = 0;
    for (const Field& item : input.items(limits::inputItems)) {
        if (item["type"].stringOr(item["role"] || !item["id"] ? "" : "item_reference") != "item_reference") {
            items.push_back(item.json());
            continue;
        }
        const Field id = item["id"];
        const auto stored = store.find(ResponsesWriter::responseOfItem(id.string()), id.path());
        referredBytes += stored->response.size();
        if (referredBytes > limits::storedBytes)
            input.refuse("refers to more than the stored responses can hold.");
        const Json output = Json::parse(stored->response)["output"];
        const auto found = std::ranges::find_if(output, [&](const Json& made) { return made["id"] == id.json(); });
        if (found == output.end())
            id.refuse("is not that of an item of a stored response.");
        items.push_back(*found);
    }
    return items;
}

Json earlierItems(const Field& previous, ResponseStore& store) {
    if (!previous)
        return Json::array();
    const auto stored = store.find(previous.string(), previous.path());
    Json items = Json::parse(stored->input);
    Json response = Json::parse(stored->response);
    // A call that was cut short has no arguments to show.
    for (Json& item : response["output"])
        if (item["type"] != "function_call" || item["status"] == "completed")
            items.push_back(std::move(item));
    return items;
}

ToolOptions readFlatTools(const Field& body) {
    ToolList tools;
    for (const Field& tool : body["tools"].items(limits::tools)) {
        requireFunction(tool);
        tools.addFlat(tool, "parameters");
    }
    const auto allow = [&](const Field& tool) {
        requireFunction(tool);
        tools.allow(tool["name"]);
    };
    const Field choice = body["tool_choice"];
    const bool isParallel = body["parallel_tool_calls"].booleanOr(true);
    if (!choice.json().is_object())
        return tools.options(choice.stringOr("auto"), isParallel, choice);
    if (choice["type"].string() != "allowed_tools") {
        allow(choice);
        return tools.options("required", false, choice);
    }
    std::ranges::for_each(choice["tools"].items(limits::tools), allow);
    return tools.options(tools.isNarrowed() ? choice["mode"].string() : "none", isParallel, choice);
}

std::string readTextFormat(const Field& format) {
    const std::string type = format ? format["type"].string() : "text";
    if (type != "text" && type != "json_object" && type != "json_schema")
        format["type"].refuse("must be text, json_object or json_schema.");
    return type == "json_schema" ? readSchema(format["schema"]) : type == "json_object" ? anyObject : "";
}

/// A response repeats these of its request's fields.
Json repeatedFields(const Field& body) {
    static const Json usual = Json::parse(R"({
        "instructions": null, "max_output_tokens": null, "metadata": {}, "parallel_tool_calls": true,
        "previous_response_id": null, "reasoning": {"effort": null, "summary": null}, "store": true, "temperature": null,
        "text": {"format": {"type": "text"}}, "tool_choice": "auto", "tools": [], "top_p": null})");
    Json fields = usual;
    for (const auto& [name, value] : usual.items())
        if (const Field given = body[name.c_str()])
            fields[name] = given.json();
    fields["truncation"] = "disabled";
    return fields;
}

/// `items` gets those of the whole conversation.
Request readResponseRequest(Job job, const Field& body, ResponseStore& store, Json& items) {
    refuseUnsupported(body, {{"background", false}, {"conversation", nullptr}, {"prompt", nullptr}, {"n", 1}});
    refuseMisplaced(body, {"messages"}, "Send 'input'.");
    refuseMisplaced(body, {"response_format"}, "Send 'text.format'.");
    refuseMisplaced(body, {"system"}, "Send 'instructions'.");
    Request request = readRequest(job, body);
    request.stream &= job == Job::Chat;
    request.streamsCalls = request.stream;
    request.chat.tools = readFlatTools(body);
    request.chat.jsonSchema = readTextFormat(body["text"]["format"]);
    readThinking(body, request);
    const auto isOdds = [](const Field& part) { return part.string() == "message.output_text.logprobs"; };
    readOdds(body, body["top_logprobs"] || std::ranges::any_of(body["include"].items(), isOdds), request);

    items = earlierItems(body["previous_response_id"], store);
    Json input = inputItems(body["input"], store);
    if (const std::string instructions = body["instructions"].stringOr(""); !instructions.empty())
        request.messages.push_back({"system", instructions});
    bool isUnfinished = false;
    for (const Json* list : {&items, &input}) {
        for (const Field& item : Field(*list, list == &input ? "input" : "previous_response_id").items()) {
            readItem(item, isUnfinished, request.messages);
            isUnfinished = isUnfinishedMessage(item);
        }
    }
    finishConversation(request, body["input"]);
    // Agents hand one another whole conversations, so only a message that says it is unfinished is continued.
    if (isUnfinished)
        continueLastReply(request, body["input"]);
    std::ranges::move(input, std::back_inserter(items));
    checkPicturesIn(Field(items, "input"));
    return request;
}

void createResponse(Exchange& exchange) {
    const Field body = exchange.readBody();
    ResponseStore& store = exchange.services.responses;
    Json items;
    Request request = readResponseRequest(Job::Chat, body, store, items);
    std::function<void(const Json&)> keep;
    if (body["store"].booleanOr(true))
        keep = [&store, text = textOf(items)](const Json& made) { store.keep({made["id"], text, textOf(made)}); };
    items = nullptr;
    ResponsesWriter writer(repeatedFields(body), std::move(keep));
    exchange.submit(std::move(request)).send(writer);
}

void countInputTokens(Exchange& exchange) {
    Json items;
    Request request = readResponseRequest(Job::Counting, exchange.readBody(), exchange.services.responses, items);
    exchange.send({{"object", "response.input_tokens"},
                   {"input_tokens", exchange.submit(std::move(request)).await().start.usage.promptTokens}});
}

void retrieveResponse(Exchange& exchange) {
    if (const std::size_t slash = exchange.tail.find('/'); slash != std::string::npos)
        throw ApiError(404,
                       "Parlor gives a stored response only whole, and has no " + exchange.tail.substr(slash) + ".",
                       "unknown_url");
    exchange.send(Json::parse(exchange.services.responses.find(exchange.tail)->response));
}

void deleteResponse(Exchange& exchange) {
    ResponseStore& store = exchange.services.responses;
    store.forget(store.find(exchange.tail)->id);
    exchange.send({{"id", exchange.tail}, {"object", "response"}, {"deleted", true}});
}

} // namespace

Dialect responsesDialect() {
    return {{{"POST", "/v1/responses", createResponse},
             {"POST", "/v1/responses/input_tokens", countInputTokens},
             {"GET", "/v1/responses/", retrieveResponse},
             {"DELETE", "/v1/responses/", deleteResponse}},
            openAiError};
}

} // namespace parlor::server
