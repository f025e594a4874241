#include "engine/text/tools/call_parser.h"

#include "engine/text/tools/argument_types.h"
#include "engine/text/tools/literals.h"
#include "engine/text/tools/toolbox.h"

#include <algorithm>

namespace parlor {
namespace {

using Json = nlohmann::ordered_json;
using Arguments = ToolSyntax::Arguments;

constexpr std::string_view cdataOpen = "<![CDATA[";
constexpr std::string_view cdataClose = "]]>";

class BlockReader {
public:
    BlockReader(std::string_view text, const Toolbox& toolbox, const Tokenizer& tokenizer, bool isWhole,
                bool mayLackValueEnds)
        : text_(text, toolbox.syntax, tokenizer), toolbox_(toolbox), syntax_(toolbox.syntax), tokenizer_(tokenizer),
          isWhole_(isWhole), mayLackValueEnds_(mayLackValueEnds) {}

    std::size_t remaining() const { return text_.rest.size(); }

    std::vector<ToolCall> block() {
        isBare_ = !acceptTag(syntax_.open) && !acceptTag(syntax_.otherOpen);
        const bool isList = text_.accept("[");
        std::vector<ToolCall> calls;
        do
            calls.push_back(text_.isAt("{") || syntax_.isObject() ? objectCall() : namedCall());
        while (isList ? text_.accept(",") && !text_.isAt("]") : hasAnotherCall());
        if (isList)
            text_.expect("]");
        if (acceptTag(syntax_.close) || (syntax_.close.empty() && !isBare_))
            return calls;
        // In GLM's syntax, any word after a tag that is only mentioned would do for a call.
        const bool isMeant = calls.back().arguments != "{}" || toolbox_.find(calls.back().name) != nullptr;
        if (isMeant && (isAtBlockEnd(text_) || (isList && text_.isAt("[{"))))
            return calls;
        throw Malformed();
    }

private:
    LiteralReader readerOf(std::string_view text) const { return {text, syntax_, tokenizer_}; }

    bool acceptTag(std::string_view tag) { return !tag.empty() && text_.accept(tag); }

    /// Whether another call follows within this block, although the syntax has no list.
    bool hasAnotherCall() {
        if (syntax_.listOpen.empty() && !syntax_.separator.empty()) {
            text_.accept(",");
            return !isAtBlockEnd(text_);
        }
        if (!syntax_.isObject())
            return !syntax_.beforeName.empty() && text_.isAt(syntax_.beforeName);
        if (!text_.accept(";") && text_.isAt(",{"))
            text_.accept(",");
        return (isBare_ || !syntax_.close.empty()) && text_.isAt("{");
    }

    ToolCall objectCall() {
        Json call = text_.value();
        // Llama also writes OpenAI's shape.
        if (call.contains("function") && !call.contains("name"))
            call = Json(call["function"]);
        if (!call.contains("name") || !call["name"].is_string())
            throw Malformed();
        Json arguments = call.value("arguments", call.value("parameters", Json()));
        // Bare JSON may be no call at all, but a record that happens to have a name, or the tool's own definition.
        if (isBare_ && (call.contains("description") || (arguments.is_null() && call.size() > call.count("type") + 1)))
            throw Malformed();
        if (arguments.is_null() || (arguments.is_string() && arguments.get_ref<const std::string&>().empty()))
            arguments = Json::object();
        if (arguments.is_string())
            arguments = readerOf(arguments.get_ref<const std::string&>()).value();
        const Json id = call.value("id", Json());
        return callOf(call["name"], arguments, id.is_string() ? id.get<std::string>() : "");
    }

    ToolCall namedCall() {
        text_.expect(syntax_.beforeName);
        const std::string name = text_.word();
        const std::string id = acceptTag(syntax_.beforeId) ? text_.word() : "";
        if (!text_.accept(syntax_.afterName) && !text_.isAt("{"))
            throw Malformed();
        if (syntax_.arguments == Arguments::Keywords)
            return callOf(name, text_.members("=", syntax_.afterArguments), id);
        const bool hasNone = syntax_.arguments == Arguments::Json && isAtBlockEnd(text_);
        const Json arguments = syntax_.arguments == Arguments::Tagged ? tagged(toolbox_.find(name))
                               : hasNone                              ? Json::object()
                                                                      : text_.value();
        if (!text_.accept(syntax_.afterArguments) && !text_.isAt(syntax_.close))
            throw Malformed();
        return callOf(name, arguments, id);
    }

    ToolCall callOf(const std::string& name, const Json& arguments, const std::string& id) const {
        // With no tag before it, only the name tells a call from an answer.
        if (!arguments.is_object() || (isBare_ && toolbox_.find(name) == nullptr))
            throw Malformed();
        return {name, toJsonText(arguments), syntax_.hasShortIds && isShortId(id) ? id : ""};
    }

    bool isAtBlockEnd(const LiteralReader& text) const {
        return (!syntax_.close.empty() && text.isAt(syntax_.close)) ||
               (!syntax_.open.empty() && text.isAt(syntax_.open)) || (isWhole_ && text.isAtEnd());
    }

    bool isAtFunctionEnd(LiteralReader text) const {
        return !syntax_.afterArguments.empty() && text.accept(syntax_.afterArguments) &&
               (isAtBlockEnd(text) || text.isAt(syntax_.beforeName));
    }

    Json tagged(const Toolbox::Tool* tool) {
        static const Json anything = Json::object();
        const Json& parameters = tool != nullptr ? tool->parameters : anything;
        Json arguments = Json::object();
        while (text_.accept(syntax_.beforeKey)) {
            const std::string key = readKey(text_);
            arguments[key] = nullptr;
            // The syntax's own line breaks are no part of the value. All its other white space is.
            std::string text = taggedValue(parameters, arguments);
            if (syntax_.afterKey.ends_with('\n') && text.starts_with('\n'))
                text.erase(0, 1);
            if (syntax_.afterValue.starts_with('\n') && text.ends_with('\n'))
                text.pop_back();
            if (syntax_.hasCdata && text.starts_with(cdataOpen) && text.ends_with(cdataClose))
                text = text.substr(cdataOpen.size(), text.size() - cdataOpen.size() - cdataClose.size());
            arguments[key] = typed(text, parameters, key);
        }
        return arguments;
    }

    std::string readKey(LiteralReader& text) const {
        const std::size_t firstTag = syntax_.afterKey.find('>') + 1;
        const std::string key = text.until(syntax_.afterKey.substr(0, firstTag));
        text.expect(syntax_.afterKey.substr(firstTag));
        return std::string(trimmed(key));
    }

    /// A value may spell its own closing tag, so that counts only before more syntax, and not within a line. Where the
    /// tag may be left out, the value ends with the call, or at a line that starts another of the tool's arguments.
    std::string taggedValue(const Json& parameters, const Json& given) {
        constexpr std::size_t longestKey = 256;
        const std::string_view all = text_.rest;
        const std::string starts = {'<', tokenStart};
        const bool hasOwnLines = syntax_.afterValue.starts_with('\n') && all.starts_with('\n');
        std::size_t firstClose = all.npos;
        const std::size_t wrapped = syntax_.hasCdata && all.starts_with(cdataOpen) ? all.find(cdataClose) : all.npos;
        const std::size_t first = all.find_first_of(starts, wrapped == all.npos ? 0 : wrapped);
        for (std::size_t at = first; at != all.npos; at = all.find_first_of(starts, at + 1)) {
            LiteralReader next = readerOf(all.substr(at));
            const bool isClosed = next.accept(syntax_.afterValue);
            bool isEnd = false;
            if (isClosed) {
                firstClose = std::min(firstClose, at);
                const bool endsCall = isAtFunctionEnd(next) || isAtBlockEnd(next);
                const bool isMidLine = hasOwnLines && all[at - 1] != '\n' && !next.rest.starts_with('\n');
                isEnd = isMidLine ? endsCall && mayLackValueEnds_ : endsCall || next.isAt(syntax_.beforeKey);
            } else if (LiteralReader after = next; !mayLackValueEnds_) {
                // The search stops at the next call, or this value would end at one of that call's closing tags.
                if (after.accept(syntax_.afterArguments) && after.accept(syntax_.close) && after.isAt(syntax_.open))
                    break;
            } else if (isAtFunctionEnd(next)) {
                isEnd = true;
            } else if (at > 0 && all[at - 1] == '\n' && after.accept(syntax_.beforeKey)) {
                const std::string_view start = after.rest.substr(0, longestKey);
                const std::string key(start.substr(0, start.find('>')));
                isEnd = declaresArgument(parameters, key) && !given.contains(key);
            }
            if (isEnd) {
                text_.rest = next.rest;
                return withoutMarks(all.substr(0, isClosed ? at : std::min(firstClose, at)));
            }
        }
        throw Malformed();
    }

    Json typed(const std::string& text, const Json& parameters, const std::string& key) const try {
        LiteralReader reader = readerOf(text);
        Json value = reader.value();
        if (!reader.isAtEnd() || value.is_string())
            return text;
        const auto allows = [&](const Json& like) { return allowsArgument(parameters, key, like); };
        const bool isNumber = value.is_number() || value.is_binary();
        // If the schema allows no string, the parsed value is the better guess: null is how a model leaves an argument
        // out, and 1.5 is nearer an integer than "1.5" is.
        if (!allows(text))
            return value.is_null() || allows(value) || (isNumber && allows(0)) ? value : Json(text);
        // If it allows a string, a text that only Python would parse, such as 007 or (1), stays a string.
        const bool isPlain = Json::accept(text) || !(isNumber || text.starts_with('('));
        return isPlain && allows(value.is_binary() ? Json(0) : value) ? value : Json(text);
    } catch (const Malformed&) {
        return text;
    }

    LiteralReader text_;
    const Toolbox& toolbox_;
    const ToolSyntax& syntax_;
    const Tokenizer& tokenizer_;
    bool isWhole_;
    bool mayLackValueEnds_;
    bool isBare_ = false; ///< The block has no opening tag.
};

} // namespace

std::optional<ParsedBlock> parseBlock(std::string_view text, const Toolbox& toolbox, const Tokenizer& tokenizer,
                                      bool isWhole) {
    if (toolbox.isForbidden)
        return std::nullopt;
    const auto read = [&](bool mayLackValueEnds) -> std::optional<ParsedBlock> {
        try {
            BlockReader reader(text, toolbox, tokenizer, isWhole, mayLackValueEnds);
            std::vector<ToolCall> calls = reader.block();
            return ParsedBlock{std::move(calls), text.size() - reader.remaining()};
        } catch (const Malformed&) {
            return std::nullopt;
        }
    };
    std::optional<ParsedBlock> strict = read(false);
    if (strict || !isWhole || toolbox.syntax.arguments != Arguments::Tagged || toolbox.needsEnforcing())
        return strict;
    return read(true);
}

} // namespace parlor
