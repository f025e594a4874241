#include "app/server/openai/messages.h"

#include "app/pictures/data_url.h"
#include "app/server/request_limits.h"
#include "engine/decode/json_schema.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace parlor::server {
namespace {

/// Some clients give the URL in place of the object that holds it.
Field urlIn(const Field& part) {
    return part["image_url"].isString() ? part["image_url"] : part["image_url"]["url"];
}

Picture readPicture(const Field& part) try {
    const auto detail = part["image_url"].isString()
                            ? Detail::Standard
                            : app::detailOfImageUrl(part["image_url"]["detail"].stringOr("auto"));
    if (!detail)
        part["image_url"]["detail"].refuse("must be auto, low, high or original.");
    return app::pictureFromUrl(urlIn(part).string(), *detail);
} catch (const app::BadPicture& problem) {
    throw ApiError::invalid(part["image_url"].path(), std::string("cannot be used. ") + problem.what(),
                            "invalid_image");
}

void readContent(const Field& content, Message& message) {
    if (content.isString()) {
        message.content = content.string();
        return;
    }
    if (content && !content.json().is_array())
        content.refuse("must be a string or a list of parts.");
    bool followsText = false;
    for (const Field& part : content.items()) {
        const Field typeField = part["type"];
        const std::string& type = typeField.string();
        if (type == "image_url" && message.role == "user") {
            message.pictures.emplace_back(readPicture(part)).place = message.content.size();
            followsText = false;
            continue;
        }
        if (type != "text" && type != "refusal")
            throw ApiError::unsupported(part.path(), "It is of the type '" + type +
                                                         "', and Parlor reads only text, and a user's pictures.");
        // As llama.cpp and vLLM join them.
        message.content += followsText ? "\n" : "";
        message.content += part[type.c_str()].string();
        followsText = !message.content.empty();
    }
}

void requireFunction(const Field& tool) {
    if (tool["type"].stringOr("function") != "function")
        throw ApiError::unsupported(tool["type"].path(), "Every tool must be a function.");
}

ToolCall readCall(const Field& call) {
    requireFunction(call);
    const Field arguments = call["function"]["arguments"];
    // Some clients send the object itself, and some an empty string or null for no arguments.
    const std::string text = arguments.json().is_object() ? arguments.object() : arguments.stringOr("");
    const Json given = text.empty() ? Json() : parseJson(text, arguments.path());
    if (!given.is_null() && !given.is_object())
        arguments.refuse("must hold a JSON object.");
    return {call["function"]["name"].string(), given.is_null() ? "{}" : text, call["id"].stringOr("")};
}

Message readMessage(const Field& given) {
    Message message{given["role"].string(), {}};
    readContent(given["content"], message);
    for (const char* name : {"function_call", "audio"})
        if (given[name])
            throw ApiError::unsupported(given[name].path());
    if (message.role == "assistant") {
        message.thinking = given["reasoning_content"].stringOr(given["reasoning"].stringOr(""));
        for (const Field& call : given["tool_calls"].items(limits::tools))
            message.toolCalls.push_back(readCall(call));
        return message;
    }
    if (message.role == "tool")
        message.toolCallId = given["tool_call_id"].string();
    else if (message.role == "developer")
        message.role = "system";
    else if (message.role != "system" && message.role != "user")
        given["role"].refuse("must be system, developer, user, assistant or tool.");
    if (!given["content"])
        given["content"].refuse("is required.");
    // Templates have no place for a speaker's name. An assistant's is left out, or the model would write it too.
    if (const std::string name = given["name"].stringOr(""); !name.empty() && message.role != "tool") {
        message.content.insert(0, name + ": ");
        for (Picture& picture : message.pictures)
            picture.place += name.size() + 2;
    }
    return message;
}

/// Clients send results as they come, and most templates match them to the calls by their order alone.
void orderResults(std::vector<Message>& messages) {
    for (auto message = messages.begin(); message != messages.end(); ++message) {
        const std::vector<ToolCall>& calls = message->toolCalls;
        if (calls.size() < 2)
            continue;
        const auto end = std::find_if(message + 1, messages.end(), [](const Message& m) { return m.role != "tool"; });
        auto next = message + 1;
        for (const ToolCall& call : calls)
            if (const auto result = std::ranges::find(next, end, call.id, &Message::toolCallId); result != end)
                std::rotate(next++, result, result + 1);
    }
}

/// As the template gets it: without the members that are null.
Json readTool(const Field& tool) {
    requireFunction(tool);
    const Field function = tool["function"];
    const Field nameField = function["name"];
    const std::string& name = nameField.string();
    const auto isPlain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.'; };
    if (name.empty() || !std::ranges::all_of(name, isPlain))
        function["name"].refuse("must be made of letters, digits, underscores, dashes and dots.");
    function["description"].stringOr("");
    if (const Field parameters = function["parameters"]; parameters && function["strict"].booleanOr(false))
        readSchema(parameters);
    else if (parameters)
        parameters.object();

    Json definition = {{"type", "function"}, {"function", Json::object()}};
    for (const auto& [key, value] : function.json().items())
        if (!value.is_null())
            definition["function"][key] = value;
    return definition;
}

} // namespace

std::size_t bytesOfPicturesIn(const Json& body) {
    const auto listIn = [](const Json& object, const char* key) -> const Json& {
        static const Json none = Json::array();
        return object.contains(key) && object[key].is_array() ? object[key] : none;
    };
    std::size_t bytes = 0;
    std::size_t count = 0;
    for (const Json& message : listIn(body, "messages"))
        for (const Json& part : listIn(message, "content")) {
            if (!part.contains("image_url"))
                continue;
            if (++count > limits::pictures)
                throw ApiError::invalid("messages", fmt::format("has more than {} pictures.", limits::pictures));
            const Json& url = part["image_url"].contains("url") ? part["image_url"]["url"] : part["image_url"];
            // Some writers of JSON escape each slash, and base64 has one in 64.
            bytes += url.is_string() ? url.get_ref<const std::string&>().size() * 17 / 16 : 0;
        }
    return bytes;
}

std::vector<Message> readMessages(const Field& given) {
    std::vector<Message> messages;
    for (const Field& message : given.items(limits::messages))
        messages.push_back(readMessage(message));
    if (messages.empty())
        given.refuse("must list at least one message.");
    orderResults(messages);
    return messages;
}

ToolOptions readTools(const Field& body) {
    Json definitions = Json::array();
    for (const Field& tool : body["tools"].items(limits::tools))
        definitions.push_back(readTool(tool));
    ToolOptions tools{.parallel = body["parallel_tool_calls"].booleanOr(true), .enforced = true};
    const auto allow = [&](const Field& tool) {
        requireFunction(tool);
        const Field name = tool["function"]["name"];
        if (std::ranges::none_of(definitions, [&](const Json& d) { return d["function"]["name"] == name.string(); }))
            name.refuse("is not the name of one of the tools.");
        tools.only.push_back(name.string());
    };

    const Field choice = body["tool_choice"];
    std::string mode = "required";
    if (!choice.json().is_object()) {
        mode = choice.stringOr("auto");
    } else if (choice["type"].string() == "allowed_tools") {
        std::ranges::for_each(choice["allowed_tools"]["tools"].items(limits::tools), allow);
        mode = tools.only.empty() ? "none" : choice["allowed_tools"]["mode"].string();
    } else {
        allow(choice);
        tools.parallel = false;
    }
    if (mode != "none" && mode != "auto" && mode != "required")
        choice.refuse("must be none, auto, required or a function.");
    if (mode == "required" && definitions.empty())
        choice.refuse("requires a call, but there are no tools.");
    tools.required = mode == "required";
    if (mode != "none" && !definitions.empty())
        tools.definitions = definitions.dump();
    return tools;
}

std::string readSchema(const Field& given) {
    std::string text = given.object();
    try {
        checkJsonSchema(text);
    } catch (const Error& error) {
        throw ApiError::invalid(given.path(), std::string("cannot be used. ") + error.what(), "invalid_json_schema");
    }
    return text;
}

} // namespace parlor::server
