#include "engine/decode/reply_grammar.h"

#include "engine/base/fail.h"
#include "engine/decode/schema/compiler.h"
#include "engine/formats/json_limits.h"
#include "engine/text/reply_parser.h"
#include "engine/text/thinking_frame.h"
#include "engine/text/tokenizers/unicode.h"
#include "engine/text/tools/toolbox.h"

#include <algorithm>

namespace parlor {
namespace {

using Rule = Grammar::Rule;
using Arguments = ToolSyntax::Arguments;

std::string_view trimmed(std::string_view text) {
    return withoutLeadingSpace(withoutTrailingSpace(text));
}

class Builder {
public:
    Builder(Grammar& grammar, const Tokenizer& tokenizer)
        : grammar_(grammar), tokenizer_(tokenizer), frame_(thinkingFrameFor(tokenizer)),
          gap_(grammar.repeat(grammar.oneOf(" \n"), 0, 4)) {}

    /// All that comes before the answer.
    Rule thinking(const ReplyParser& parser) {
        std::string_view close = trimmed(frame_.afterThinking);
        // A template may use other markers than its vocabulary's family does.
        if (parser.isThinking() && close.find(parser.awaitedClose()) == std::string_view::npos)
            close = parser.awaitedClose();
        const Rule thought = grammar_.sequence({textBefore(close), piece(close), gap_});
        if (parser.isThinking())
            return thought;
        // The first token of a SentencePiece vocabulary may bring a space, which is dropped.
        const Rule none = tokenizer_.addsSpace() ? grammar_.optional(piece(" ")) : piece("");
        const std::string_view open = withoutTrailingSpace(frame_.beforeThinking);
        if (!parser.mayBeginThinking() || !isToken(open))
            return none;
        return grammar_.choice({none, grammar_.sequence({piece(frame_.beforeThinking), thought})});
    }

    Rule jsonAnswer(const schema::Json& document) {
        return grammar_.sequence(
            {piece(frame_.beforeAnswer), schema::Compiler(grammar_, document, {{piece("\"")}}, true).value()});
    }

    Rule freeAnswer(const ToolSyntax& syntax) {
        if (!syntax.open.empty())
            return grammar_.sequence({piece(frame_.beforeAnswer), textBefore(syntax.open)});
        const Rule first = grammar_.choice({grammar_.range('!', '{' - 1), grammar_.range('{' + 1, 0xFF)});
        return grammar_.sequence({first, grammar_.textWithout({})});
    }

    Rule calls(const Toolbox& toolbox) {
        const ToolSyntax& syntax = toolbox.syntax;
        std::vector<Rule> options;
        options.reserve(toolbox.callable.size());
        for (const Toolbox::Tool& tool : toolbox.callable)
            options.push_back(
                grammar_.sequence({grammar_.text(tool.name), piece(syntax.afterName), arguments(tool, syntax)}));
        const Rule call =
            grammar_.sequence({piece(syntax.beforeName), grammar_.choice(options), piece(syntax.afterArguments)});
        const int most = toolbox.isParallel && !syntax.hasOneCall ? Grammar::unbounded : 1;
        if (syntax.listOpen.empty())
            return grammar_.list(grammar_.sequence({piece(syntax.open), call, piece(syntax.close)}), gap_, 1, most);
        return grammar_.sequence({piece(syntax.open), gap_, piece(syntax.listOpen),
                                  grammar_.list(call, piece(", "), 1, most), piece(syntax.listClose),
                                  piece(syntax.close)});
    }

private:
    Rule arguments(const Toolbox::Tool& tool, const ToolSyntax& syntax) {
        const bool isQuoted = syntax.arguments == Arguments::Quoted;
        const schema::Notation notation{.strings = isQuoted ? unescaped(piece(syntax.quote), syntax.quote)
                                                            : schema::Quoting{piece("\"")},
                                        .hasBareKeys = isQuoted,
                                        .isPython = syntax.arguments == Arguments::Keywords};
        schema::Compiler compiler(grammar_, tool.parameters, notation, tool.isStrict);
        if (syntax.arguments == Arguments::Keywords) {
            const auto keyword = [&](const std::string& name, Rule value) {
                return grammar_.sequence({grammar_.text(name + "="), value});
            };
            return compiler.members(keyword, piece(", "), notation.strings);
        }
        if (syntax.arguments == Arguments::Tagged) {
            const auto tagged = [&](const std::string& name, Rule value) {
                return grammar_.sequence({piece(syntax.beforeKey), grammar_.text(name), piece(syntax.afterKey), value,
                                          piece(syntax.afterValue)});
            };
            return compiler.members(tagged, piece(""), unescaped(piece(""), trimmed(syntax.afterValue)));
        }
        return compiler.value(schema::Object);
    }

    schema::Quoting unescaped(Rule quote, std::string_view end) const {
        return isToken(end) ? schema::Quoting{quote, schema::Escapes::None}
                            : schema::Quoting{quote, schema::Escapes::NoneBeforeTag, end};
    }

    bool isToken(std::string_view start) const { return withTokensMarked(start, tokenizer_).starts_with(tokenStart); }

    /// Any text that stops short of a piece's first tag.
    Rule textBefore(std::string_view text) {
        return grammar_.textWithout(isToken(text) ? "" : text.substr(0, text.find_first_of(">]") + 1));
    }

    /// A piece of syntax, whose tags are their tokens where the vocabulary has them.
    Rule piece(std::string_view text) {
        const std::string marked = withTokensMarked(text, tokenizer_);
        std::vector<Rule> parts;
        for (std::string_view rest = marked; !rest.empty();) {
            const bool isTag = rest.starts_with(tokenStart);
            const std::size_t size = isTag ? rest.find(tokenEnd) + 1 : std::min(rest.find(tokenStart), rest.size());
            const auto token = isTag ? tokenizer_.find(rest.substr(1, size - 2)) : std::nullopt;
            parts.push_back(token ? grammar_.range(Grammar::symbolOf(*token), Grammar::symbolOf(*token))
                                  : grammar_.text(rest.substr(0, size)));
            rest.remove_prefix(size);
        }
        return grammar_.sequence(std::move(parts));
    }

    Grammar& grammar_;
    const Tokenizer& tokenizer_;
    ThinkingFrame frame_;
    Rule gap_;
};

bool needsEnforcing(const Toolbox& toolbox) {
    return toolbox.isRequired || !toolbox.isParallel || toolbox.callable.size() < toolbox.definitions.size() ||
           std::ranges::any_of(toolbox.callable, &Toolbox::Tool::isStrict);
}

} // namespace

std::optional<ReplyGrammar> replyGrammar(const Tokenizer& tokenizer, const ChatPrompt& prompt,
                                         std::string_view jsonSchema) {
    const Toolbox* toolbox = prompt.toolbox.get();
    if (jsonSchema.empty() && (toolbox == nullptr || !needsEnforcing(*toolbox)))
        return std::nullopt;

    ReplyGrammar result;
    Grammar& grammar = result.grammar;
    Builder builder(grammar, tokenizer);
    std::vector<Rule> answers;
    if (toolbox != nullptr)
        answers.push_back(builder.calls(*toolbox));
    if (toolbox == nullptr || (!toolbox->isRequired && !jsonSchema.empty())) {
        checkJson("The schema", jsonSchema, requestJson);
        const auto document = schema::Json::parse(jsonSchema, nullptr, false);
        if (document.is_discarded())
            fail("The schema is not valid JSON.");
        answers.push_back(builder.jsonAnswer(document));
    } else if (!toolbox->isRequired) {
        const Rule text = builder.freeAnswer(toolbox->syntax);
        const bool mayPrecedeCalls = !toolbox->syntax.hasOneCall;
        answers = {mayPrecedeCalls ? grammar.sequence({text, grammar.optional(answers.front())})
                                   : grammar.choice({text, answers.front()})};
    }
    const Rule answer = grammar.choice(std::move(answers));
    result.root = grammar.sequence({builder.thinking(ReplyParser(tokenizer, prompt)), answer});
    if (!grammar.prune(result.root))
        fail("No value fits the schema.");
    return result;
}

} // namespace parlor
