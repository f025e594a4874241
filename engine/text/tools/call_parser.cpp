#include "engine/text/tools/call_parser.h"

#include "engine/text/tools/tagged_arguments.h"

namespace parlor {
namespace {

using Json = nlohmann::ordered_json;
using Arguments = ToolSyntax::Arguments;

class BlockReader {
public:
    BlockReader(std::string_view text, const Toolbox& toolbox, const Tokenizer& tokenizer, bool isWhole,
                bool mayLackValueEnds)
        : text_(text, toolbox.syntax, tokenizer, isWhole ? LiteralReader::End::Whole : LiteralReader::End::Cut),
          toolbox_(toolbox), syntax_(toolbox.syntax), mayLackValueEnds_(mayLackValueEnds) {}

    std::size_t remaining() const { return text_.rest.size(); }

    std::vector<ToolCall> block() {
        isBare_ = !text_.acceptTag(syntax_.open) && !text_.acceptTag(syntax_.otherOpen);
        const bool isList = text_.accept("[");
        std::vector<ToolCall> calls;
        do
            calls.push_back(text_.isAt("{") || syntax_.isObject() ? objectCall() : namedCall());
        while (acceptNextCall(text_, isList, isBare_));
        if (isList)
            text_.expect("]");
        if (text_.acceptTag(syntax_.close) || (syntax_.close.empty() && !isBare_))
            return calls;
        // In GLM's syntax, any word after a tag that is only mentioned would do for a call.
        const bool isMeant = calls.back().arguments != "{}" || toolbox_.find(calls.back().name) != nullptr;
        if (isMeant && (text_.isAtBlockEnd() || (isList && text_.isAt("[{"))))
            return calls;
        throw Malformed();
    }

private:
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
            arguments = text_.over(arguments.get_ref<const std::string&>()).value();
        const Json id = call.value("id", Json());
        return callOf(call["name"], arguments, id.is_string() ? id.get<std::string>() : "");
    }

    ToolCall namedCall() {
        const ToolCall head = readCallHead(text_);
        if (syntax_.arguments == Arguments::Keywords)
            return callOf(head.name, text_.members("=", syntax_.afterArguments), head.id);
        const bool hasNone = syntax_.arguments == Arguments::Json && text_.isAtBlockEnd();
        const Json arguments = syntax_.arguments == Arguments::Tagged ? tagged(toolbox_.find(head.name))
                               : hasNone                              ? Json::object()
                                                                      : text_.value();
        readCallTail(text_);
        return callOf(head.name, arguments, head.id);
    }

    ToolCall callOf(const std::string& name, const Json& arguments, const std::string& id) const {
        // With no tag before it, only the name tells a call from an answer.
        if (!arguments.is_object() || (isBare_ && toolbox_.find(name) == nullptr))
            throw Malformed();
        return {name, toJsonText(arguments), usableId(id, syntax_)};
    }

    Json tagged(const Toolbox::Tool* tool) {
        Json arguments = Json::object();
        for (TaggedArguments reader(tool); reader.readKey(text_);)
            addMember(arguments, reader.key(), reader.readValue(text_, mayLackValueEnds_));
        return arguments;
    }

    LiteralReader text_;
    const Toolbox& toolbox_;
    const ToolSyntax& syntax_;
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

ToolCall readCallHead(LiteralReader& text) {
    const ToolSyntax& syntax = text.syntax();
    text.expect(syntax.beforeName);
    ToolCall call{text.word(), ""};
    if (text.acceptTag(syntax.beforeId))
        call.id = usableId(text.word(), syntax);
    if (!text.accept(syntax.afterName) && !text.isAt("{"))
        throw Malformed();
    return call;
}

void readCallTail(LiteralReader& text) {
    if (!text.accept(text.syntax().afterArguments) && !text.isAt(text.syntax().close))
        throw Malformed();
}

bool acceptNextCall(LiteralReader& text, bool isList, bool isBare) {
    const ToolSyntax& syntax = text.syntax();
    if (isList)
        return text.accept(",") && !text.isAt("]");
    if (syntax.listOpen.empty() && !syntax.separator.empty()) {
        text.accept(",");
        return !text.isAtBlockEnd();
    }
    if (!syntax.isObject())
        return !syntax.beforeName.empty() && text.isAt(syntax.beforeName);
    if (!text.accept(";") && text.isAt(",{"))
        text.accept(",");
    return (isBare || !syntax.close.empty()) && text.isAt("{");
}

std::string usableId(const std::string& id, const ToolSyntax& syntax) {
    return syntax.hasShortIds && isShortId(id) ? id : "";
}

} // namespace parlor
