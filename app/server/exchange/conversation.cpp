#include "app/server/exchange/conversation.h"

#include "app/pictures/data_url.h"
#include "app/server/request_limits.h"
#include "engine/decode/json_schema.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace parlor::server {
namespace {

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

} // namespace

void addText(Message& message, const std::string& text) {
    const std::size_t afterPictures = message.pictures.empty() ? 0 : message.pictures.back().place;
    message.content += message.content.size() > afterPictures ? "\n" : "";
    message.content += text;
}

void addPicture(Message& message, std::string_view url, const Field& field, const Field& detail) try {
    if (message.role != "user" && message.role != "tool")
        throw ApiError::unsupported(field.path(), "Only a user's message or a tool's result can have a picture.");
    const std::optional<Detail> closeness = app::detailOfImageUrl(detail.stringOr("auto"));
    if (!closeness)
        detail.refuse("must be auto, low, high or original.");
    message.pictures.emplace_back(app::pictureFromUrl(url, *closeness)).place = message.content.size();
} catch (const app::BadPicture& problem) {
    throw ApiError::invalid(field.path(), std::string("cannot be used. ") + problem.what(), "invalid_image");
}

void addEncodedPicture(Message& message, const Field& data) {
    // A picture is told by its bytes, whatever type it is said to have.
    const std::string& text = data.string();
    addPicture(message, text.starts_with("data:") ? text : "data:image/png;base64," + text, data, Field(Json()));
}

void refusePart(const Field& part, const std::string& type) {
    throw ApiError::unsupported(part.path(),
                                fmt::format("It is of the type '{}', and Parlor reads only text and pictures.", type));
}

ToolCall readCall(const Field& name, const Field& arguments, const Field& id) {
    // Some clients send an empty string or null for no arguments.
    const std::string text = arguments.json().is_object() ? arguments.object() : arguments.stringOr("");
    const Json given = text.empty() ? Json() : parseJson(text, arguments.path());
    if (!given.is_null() && !given.is_object())
        arguments.refuse("must hold a JSON object.");
    return {name.string(), given.is_null() ? "{}" : text, id.stringOr("")};
}

void finishConversation(Request& request, const Field& given) {
    if (request.messages.empty())
        given.refuse("must list at least one message.");
    if (request.messages.size() > limits::messages)
        given.refuse(fmt::format("has more than {} messages.", limits::messages));
    orderResults(request.messages);
}

void continueLastReply(Request& request, const Field& given) {
    const Message& last = request.messages.back();
    if (last.role != "assistant")
        return;
    if (!last.toolCalls.empty())
        given.refuse("ends with calls of tools. Send their results after them.");
    if (last.content.empty() && last.thinking.empty())
        return;
    if (!request.chat.jsonSchema.empty() || request.chat.tools.required)
        given.refuse("ends with an assistant's message, which would be continued, but a reply that has to fit a schema "
                     "or be a call must start from its beginning.");
    request.chat.continuesLast = true;
}

void ToolList::addNested(const Field& tool) {
    requireFunction(tool);
    const Field function = tool["function"];
    function["name"].string();
    Json definition = Json::object();
    for (const auto& [key, value] : function.json().items())
        if (!value.is_null())
            definition[key] = value;
    add(function, "parameters", definition);
}

void ToolList::addFlat(const Field& tool, const char* schemaName) {
    Json definition = Json::object();
    for (const char* name : {"name", "description", schemaName})
        if (tool[name])
            definition[name == schemaName ? "parameters" : name] = tool[name].json();
    if (tool["strict"].booleanOr(false))
        definition["strict"] = true;
    add(tool, schemaName, definition);
}

void ToolList::add(const Field& function, const char* schemaName, const Json& definition) {
    const Field name = function["name"];
    const auto isPlain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.'; };
    if (name.string().empty() || !std::ranges::all_of(name.string(), isPlain))
        name.refuse("must be made of letters, digits, underscores, dashes and dots.");
    function["description"].stringOr("");
    if (const Field parameters = function[schemaName]; parameters && function["strict"].booleanOr(false))
        readSchema(parameters);
    else if (parameters)
        parameters.object();
    names_.push_back(name.string());
    definitions_ += definitions_.empty() ? "" : ",";
    definitions_ += Json{{"type", "function"}, {"function", definition}}.dump();
}

void ToolList::allow(const Field& name) {
    if (std::ranges::count(names_, name.string()) == 0)
        name.refuse("is not the name of one of the tools.");
    only_.push_back(name.string());
}

ToolOptions ToolList::options(const std::string& mode, bool isParallel, const Field& choice) const {
    if (mode != "none" && mode != "auto" && mode != "required")
        choice.refuse("must be none, auto, required or a function.");
    if (mode == "required" && names_.empty())
        choice.refuse("requires a call, but there are no tools.");
    return {.definitions = mode == "none" || names_.empty() ? "" : "[" + definitions_ + "]",
            .only = only_,
            .required = mode == "required",
            .parallel = isParallel,
            .enforced = true};
}

void requireFunction(const Field& tool, const char* type) {
    if (const std::string given = tool["type"].stringOr(type); given != type)
        throw ApiError::unsupported(
            tool["type"].path(),
            fmt::format("It is '{}', and every tool must be a function that the client runs.", given));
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
