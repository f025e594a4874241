#include "app/cli/messages.h"

#include "app/cli/files.h"
#include "app/pictures/data_url.h"
#include "engine/base/fail.h"
#include "engine/session/chat_template.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace parlor::cli {
namespace {

/// A call's arguments keep their order.
using Json = nlohmann::ordered_json;

/// Whether a role is accepted without the template's naming it. Many templates print any role as it is given.
bool passes(std::string_view role, MessagesFor use) {
    constexpr std::array usual{"system", "developer", "user", "assistant", "tool"};
    constexpr std::array others{"available_tools", "chatbot",     "context",  "control",   "document",
                                "documents",       "environment", "function", "ipython",   "latest_reminder",
                                "model",           "observation", "root",     "tool_call", "tool_response",
                                "tool_results",    "tools"};
    return std::ranges::count(usual, role) > 0 ||
           (use == MessagesFor::Rendering && std::ranges::count(others, role) > 0);
}

bool saysNothing(const Json& value) {
    return value.empty() || (value.is_string() && value.get_ref<const std::string&>().empty());
}

/// One object of the file.
class Fields {
public:
    /// Refuses any field but the `known`, unless it is null or empty, as clients' libraries write many.
    Fields(const Json& object, std::string place, std::initializer_list<std::string_view> known)
        : object_(object), place_(std::move(place)) {
        if (!object.is_object())
            fail("{} must be a JSON object.", place_);
        for (const auto& [key, value] : object.items())
            if (std::ranges::count(known, key) == 0 && !saysNothing(value))
                fail("{} has the field \"{}\", which would not reach the model. Parlor reads {}.", place_, key,
                     fmt::join(known, ", "));
    }

    const std::string& place() const { return place_; }

    const Json& operator[](const char* key) const {
        static const Json null;
        return object_.contains(key) ? object_[key] : null;
    }

    std::string text(const char* key) const {
        if (!(*this)[key].is_string())
            fail("{} needs a \"{}\" that is a string.", place_, key);
        return (*this)[key];
    }

    std::string textOrEmpty(const char* key) const { return (*this)[key].is_null() ? "" : text(key); }

private:
    const Json& object_;
    std::string place_;
};

void requireType(const Json& item, const std::string& place, const std::string& type) {
    if (item.contains("type") && item["type"] != type)
        fail("{} is of the type {}, and Parlor reads only \"{}\" there.", place, item["type"].dump(), type);
}

Picture pictureIn(const Json& part, const std::string& place) try {
    const Json& given = Fields(part, place, {"type", "image_url"})["image_url"];
    const Json whole = given.is_string() ? Json{{"url", given}} : given;
    const Fields image(whole, place + "'s \"image_url\"", {"url", "detail"});
    const auto detail = app::detailOfImageUrl(image["detail"].is_null() ? "auto" : image.text("detail"));
    if (!detail)
        fail("{} needs a \"detail\" that is auto, low, high or original.", image.place());
    return app::pictureFromUrl(image.text("url"), *detail);
} catch (const app::BadPicture& problem) {
    fail("{}: {}", place, problem.what());
}

void readContent(const Fields& fields, MessagesFor use, Message& message) {
    if (fields["content"].is_null() && !fields["tool_calls"].empty())
        return;
    if (!fields["content"].is_array()) {
        message.content = fields.text("content");
        return;
    }
    bool followsText = false;
    for (int number = 0; const Json& part : fields["content"]) {
        const std::string place = fmt::format("{}, part {}", fields.place(), ++number);
        if (part.contains("type") && part["type"] == "image_url") {
            message.pictures.emplace_back(pictureIn(part, place)).place = message.content.size();
            followsText = false;
            continue;
        }
        requireType(part, place, "text");
        if (followsText && use == MessagesFor::Rendering)
            fail("{} has several parts, which each template joins in its own way. Give them as one.", fields.place());
        // The parts are joined as the API joins them.
        message.content += std::exchange(followsText, true) ? "\n" : "";
        message.content += Fields(part, place, {"type", "text"}).text("text");
    }
}

std::string thinkingOf(const Fields& message) {
    std::string thinking;
    for (const char* key : {"thinking", "reasoning_content", "reasoning"}) {
        std::string text = message.textOrEmpty(key);
        if (!text.empty() && !thinking.empty() && text != thinking)
            fail("{} has its thinking twice, and \"{}\" differs.", message.place(), key);
        if (!text.empty())
            thinking = std::move(text);
    }
    return thinking;
}

ToolCall callIn(const Json& item, const std::string& place) {
    requireType(item, place, "function");
    const Fields call(item, place, {"type", "id", "function", "index"});
    const Fields function(call["function"], place + "'s \"function\"", {"name", "arguments"});
    // OpenAI has them as a string, and transformers as an object.
    const Json& given = function["arguments"];
    const std::string arguments = saysNothing(given)  ? "{}"
                                  : given.is_string() ? given.get<std::string>()
                                                      : given.dump();
    if (!nlohmann::json::parse(arguments, nullptr, false).is_object())
        fail("{} needs \"arguments\" that are a JSON object.", function.place());
    return {function.text("name"), arguments, call.textOrEmpty("id")};
}

Message messageIn(const Json& item, const std::string& place, MessagesFor use) {
    const Fields fields(
        item, place, {"role", "content", "thinking", "reasoning_content", "reasoning", "tool_calls", "tool_call_id"});
    Message message{fields.text("role"), {}, thinkingOf(fields)};
    readContent(fields, use, message);
    if (!fields["tool_calls"].is_null() && !fields["tool_calls"].is_array())
        fail("{} needs \"tool_calls\" that are a list.", place);
    for (const Json& call : fields["tool_calls"])
        message.toolCalls.push_back(callIn(call, fmt::format("{}, call {}", place, message.toolCalls.size() + 1)));
    message.toolCallId = fields.textOrEmpty("tool_call_id");
    return message;
}

/// The chat template's text, which is read only for a message that is out of the ordinary.
class TemplateText {
public:
    TemplateText(const Arguments& arguments, const ChatOptions& chat) : model_(modelPath(arguments.model)) {
        if (!chat.templateSource.empty())
            text_ = chat.templateSource;
    }

    bool namesRole(const std::string& role) {
        return !role.empty() && (has('"' + role + '"') || has('\'' + role + '\''));
    }

    bool readsNames() {
        return std::ranges::any_of(std::array{".name", "['name", "[\"name", ".get('name", ".get(\"name"},
                                   [this](const std::string& access) { return has("message" + access); });
    }

private:
    bool has(const std::string& part) {
        if (!text_)
            text_ = ChatTemplate::sourceIn(model_);
        return text_->find(part) != std::string::npos;
    }

    std::filesystem::path model_;
    std::optional<std::string> text_;
};

} // namespace

std::vector<Message> readMessages(const Arguments& arguments, const ChatOptions& chat, MessagesFor use) {
    const std::string& name = arguments.messagesFile;
    TemplateText source(arguments, chat);
    std::vector<Message> messages;
    for (Json& item : readArray(name, "messages")) {
        // The name in a tool's result only repeats that of its call, so it can go.
        if (item.contains("name") && item.contains("role") && item["role"] == "tool" && !source.readsNames())
            item.erase("name");
        const std::string place = fmt::format("{}: message {}", label(name), messages.size() + 1);
        const std::string& role = messages.emplace_back(messageIn(item, place, use)).role;
        if (!passes(role, use) && !source.namesRole(role))
            fail("{} has the role \"{}\", which the chat template does not know. The usual roles are system, user, "
                 "assistant and tool.",
                 place, role);
    }
    if (messages.empty())
        fail("{} holds no messages.", label(name));
    return messages;
}

} // namespace parlor::cli
