#include "engine/text/tools/call_parser.h"

#include "engine/text/tools/toolbox.h"

#include <fmt/core.h>

#include <algorithm>

namespace parlor {
namespace {

using Json = nlohmann::ordered_json;
using Arguments = ToolSyntax::Arguments;

constexpr auto npos = std::string_view::npos;
constexpr std::string_view whiteSpace = " \t\r\n";
constexpr int deepest = 64;

struct Malformed {};

Json parseJson(std::string_view text) {
    Json value = Json::parse(text, nullptr, false);
    if (value.is_discarded())
        throw Malformed();
    return value;
}

/// Whether a schema asks for a value's type, as far as its own keywords and those of the schemas that it combines say.
class TypeQuestion {
public:
    /// `root` is the document that references point into.
    TypeQuestion(const Json& root, const Json& value) : root_(root), value_(value) {}

    bool isAskedBy(const Json& schema) {
        const auto any = [&](const char* keyword, const auto& test) {
            return !schema.contains(keyword) || std::any_of(schema[keyword].begin(), schema[keyword].end(), test);
        };
        const auto asks = [this](const Json& other) { return isAskedBy(other); };
        if (!schema.is_object() || --schemasLeft_ < 0)
            return true;
        if (schema.contains("type"))
            return any("type", [this](const Json& type) {
                return type == value_.type_name() || (type == "integer" && value_.is_number());
            });
        if (schema.contains("const"))
            return schema["const"] == value_;
        return any("enum", [this](const Json& listed) { return listed == value_; }) && any("anyOf", asks) &&
               any("oneOf", asks) && any("$ref", [this](const Json& to) { return isAskedAt(to); }) &&
               (!schema.contains("allOf") || std::all_of(schema["allOf"].begin(), schema["allOf"].end(), asks));
    }

private:
    bool isAskedAt(const Json& reference) try {
        const auto& text = reference.get_ref<const std::string&>();
        return !text.starts_with('#') || isAskedBy(root_.at(Json::json_pointer(text.substr(1))));
    } catch (const Json::exception&) {
        return true;
    }

    const Json& root_;
    const Json& value_;
    int schemasLeft_ = 256; ///< References may go round in a circle.
};

class Cursor {
public:
    Cursor(std::string_view text, const Toolbox& toolbox, const Tokenizer& tokenizer)
        : rest_(text), toolbox_(toolbox), syntax_(toolbox.syntax), tokenizer_(tokenizer) {}

    std::size_t remaining() const { return rest_.size(); }

    std::vector<ToolCall> block(bool mayLackClose) {
        std::vector<ToolCall> calls;
        expect(syntax_.open);
        const bool isList = !syntax_.listOpen.empty() && accept(syntax_.listOpen);
        do
            calls.push_back(syntax_.isObject() ? objectCall() : namedCall());
        while (isList && accept(","));
        if (isList)
            expect(syntax_.listClose);
        if (!mayLackClose || rest_.find_first_not_of(whiteSpace) != npos)
            expect(syntax_.close);
        return calls;
    }

private:
    void skipSpace() { rest_.remove_prefix(std::min(rest_.find_first_not_of(whiteSpace), rest_.size())); }

    std::string_view take(std::size_t size) {
        if (size > rest_.size())
            throw Malformed();
        return std::exchange(rest_, rest_.substr(size)).substr(0, size);
    }

    /// White space counts in neither the piece nor the text.
    bool accept(std::string_view piece) {
        const std::string_view before = rest_;
        for (const char byte : withTokensMarked(piece, tokenizer_)) {
            if (whiteSpace.find(byte) != npos)
                continue;
            skipSpace();
            if (!rest_.starts_with(byte)) {
                rest_ = before;
                return false;
            }
            take(1);
        }
        return true;
    }

    void expect(std::string_view piece) {
        if (!accept(piece))
            throw Malformed();
    }

    /// The text up to a piece, which is passed over too.
    std::string until(std::string_view piece) {
        const std::string end = withTokensMarked(piece, tokenizer_);
        std::string text = withoutMarks(take(rest_.find(end)));
        take(end.size());
        return text;
    }

    std::string word() {
        skipSpace();
        const std::size_t size = std::min(rest_.find_first_of(" \t\r\n\"'<>()[]{},:=\xFF"), rest_.size());
        if (size == 0)
            throw Malformed();
        return std::string(take(size));
    }

    ToolCall objectCall() {
        const Json call = value(0);
        if (!call.is_object() || !call.contains("name") || !call["name"].is_string())
            throw Malformed();
        Json arguments = call.value("arguments", call.value("parameters", Json::object()));
        if (arguments.is_string())
            arguments = Cursor(arguments.get_ref<const std::string&>(), toolbox_, tokenizer_).value(0);
        // With no tag before it, only the name tells a call from an answer in JSON.
        if (syntax_.open.empty() && toolbox_.find(call["name"].get<std::string>()) == nullptr)
            throw Malformed();
        return callOf(call["name"], arguments);
    }

    ToolCall namedCall() {
        expect(syntax_.beforeName);
        const std::string name = word();
        expect(syntax_.afterName);
        if (syntax_.arguments == Arguments::Keywords)
            return callOf(name, members("=", syntax_.afterArguments, 0));
        const Json arguments = syntax_.arguments == Arguments::Tagged ? tagged(toolbox_.find(name)) : value(0);
        expect(syntax_.afterArguments);
        return callOf(name, arguments);
    }

    static ToolCall callOf(const std::string& name, const Json& arguments) {
        if (!arguments.is_object())
            throw Malformed();
        return {name, arguments.dump(-1, ' ', false, Json::error_handler_t::replace)};
    }

    Json tagged(const Toolbox::Tool* tool) {
        Json arguments = Json::object();
        const std::string_view end = syntax_.afterValue.substr(syntax_.afterValue.find('<'));
        while (accept(syntax_.beforeKey)) {
            const std::string key = word();
            expect(syntax_.afterKey);
            // The syntax's own line breaks are no part of the value. All its other white space is.
            std::string text = until(end.substr(0, end.find('>') + 1));
            if (syntax_.afterKey.ends_with('\n') && text.starts_with('\n'))
                text.erase(0, 1);
            if (syntax_.afterValue.starts_with('\n') && text.ends_with('\n'))
                text.pop_back();
            const bool isKnown = tool != nullptr && tool->parameters.contains("properties") &&
                                 tool->parameters["properties"].contains(key);
            arguments[key] =
                isKnown ? typed(text, tool->parameters["properties"][key], tool->parameters) : typed(text, {}, {});
        }
        return arguments;
    }

    /// Nothing but the schema tells the string 12 from the number.
    Json typed(const std::string& text, const Json& schema, const Json& root) const try {
        Cursor inner(text, toolbox_, tokenizer_);
        Json parsed = inner.value(0);
        inner.skipSpace();
        const bool isValue = inner.rest_.empty() && !parsed.is_string() && TypeQuestion(root, parsed).isAskedBy(schema);
        return isValue ? parsed : Json(text);
    } catch (const Malformed&) {
        return text;
    }

    Json value(int depth) {
        if (depth > deepest)
            throw Malformed();
        if (auto text = string())
            return *text;
        if (accept("{"))
            return members(":", "}", depth);
        if (accept("[")) {
            Json items = Json::array();
            while (!accept("]")) {
                items.push_back(value(depth + 1));
                if (!accept(",") &&
                    !rest_.substr(std::min(rest_.find_first_not_of(whiteSpace), rest_.size())).starts_with(']'))
                    throw Malformed();
            }
            return items;
        }
        const std::string text = word();
        return parseJson(text == "True" ? "true" : text == "False" ? "false" : text == "None" ? "null" : text);
    }

    Json members(std::string_view assignment, std::string_view end, int depth) {
        Json object = Json::object();
        while (!accept(end)) {
            const auto quoted = string();
            const std::string key = quoted ? *quoted : word();
            expect(assignment);
            object[key] = value(depth + 1);
            if (!accept(",")) {
                expect(end);
                break;
            }
        }
        return object;
    }

    std::optional<std::string> string() {
        if (syntax_.arguments == Arguments::Quoted && accept(syntax_.quote))
            return until(syntax_.quote);
        const char quote = accept("\"") ? '"' : accept("'") ? '\'' : '\0';
        if (quote == '\0')
            return std::nullopt;
        // Spelt again as JSON, for its escapes.
        std::string json = "\"";
        for (char byte = take(1)[0]; byte != quote; byte = take(1)[0]) {
            if (byte == '\\') {
                const char escaped = take(1)[0];
                json += escaped == '\'' ? std::string("'") : std::string{'\\', escaped};
            } else if (byte == '"' || static_cast<unsigned char>(byte) < ' ') {
                json += fmt::format("\\u{:04x}", static_cast<int>(byte));
            } else {
                json += byte;
            }
        }
        return parseJson(withoutMarks(json) + '"').get<std::string>();
    }

    std::string_view rest_;
    const Toolbox& toolbox_;
    const ToolSyntax& syntax_;
    const Tokenizer& tokenizer_;
};

} // namespace

std::optional<ParsedBlock> parseBlock(std::string_view text, const Toolbox& toolbox, const Tokenizer& tokenizer,
                                      bool mayLackClose) try {
    Cursor cursor(text, toolbox, tokenizer);
    std::vector<ToolCall> calls = cursor.block(mayLackClose);
    return ParsedBlock{std::move(calls), text.size() - cursor.remaining()};
} catch (const Malformed&) {
    return std::nullopt;
}

} // namespace parlor
