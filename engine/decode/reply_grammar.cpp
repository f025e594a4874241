#include "engine/decode/reply_grammar.h"

#include "engine/base/fail.h"
#include "engine/decode/schema/compiler.h"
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

    /// All that comes before the answer. `tag` is what the thinking may hold besides bytes, and `last` may end it.
    Rule thinking(const ReplyParser& parser, Rule tag, Rule last) {
        const Rule thought =
            grammar_.sequence({unclosedThinking(parser, tag), grammar_.optional(last), piece(closeOf(parser)), gap_});
        if (parser.isThinking())
            return thought;
        // The first token of a SentencePiece vocabulary may bring a space, which is dropped.
        const Rule none = tokenizer_.addsSpace() ? grammar_.optional(piece(" ")) : piece("");
        return grammar_.choice({none, thought});
    }

    /// Matches nothing if the reply cannot think.
    Rule unclosedThinking(const ReplyParser& parser, Rule tag) {
        const Rule plain = textBefore(closeOf(parser));
        const Rule text = grammar_.sequence({plain, grammar_.repeat(grammar_.sequence({tag, plain}))});
        if (parser.isThinking())
            return text;
        const bool mayThink = parser.mayBeginThinking() && hasToken(frame_.beforeThinking);
        return mayThink ? grammar_.sequence({piece(frame_.beforeThinking), text}) : grammar_.choice({});
    }

    /// The tokens of calls in the thinking, as CallReader takes them for no call.
    struct Talk {
        Rule mention;
        Rule beforeClose; ///< In thinking that is closed, which in some families voids the calls within it.
        Rule last;
    };

    Talk noTalk() {
        const Rule nothing = grammar_.choice({});
        return {nothing, nothing, nothing};
    }

    Talk talk(const Toolbox& toolbox) {
        constexpr std::string_view whiteSpace = " \t\r\n";
        const ToolSyntax& syntax = toolbox.syntax;
        std::vector<Rule> tokens;
        for (const std::string_view tag : {syntax.close, syntax.beforeId, syntax.afterName, syntax.quote})
            if (isToken(tag))
                tokens.push_back(piece(tag));
        const Rule other = grammar_.choice(std::move(tokens));
        std::string firsts = std::string(Toolbox::callBrackets).append(whiteSpace);
        const Rule space = grammar_.oneOf(whiteSpace);
        const Rule afterSpace =
            grammar_.sequence({grammar_.repeat(space, 1), grammar_.choice({byteBut(firsts), other})});
        for (const std::string& start : toolbox.callStarts(tokenizer_))
            firsts += start.front();
        const Rule open = piece(syntax.open);
        const Rule mention =
            grammar_.choice({other, grammar_.sequence({open, grammar_.choice({byteBut(firsts), other, afterSpace})})});
        if (!syntax.endsThinking)
            return {mention, grammar_.choice({open, other}), grammar_.choice({})};
        return {mention, mention, grammar_.sequence({open, grammar_.repeat(space)})};
    }

    Rule jsonAnswer(const schema::Json& document) {
        return grammar_.sequence(
            {piece(frame_.beforeAnswer), schema::Compiler(grammar_, document, {{piece("\"")}}, true).value()});
    }

    Rule freeAnswer(const Toolbox& toolbox) {
        const ToolSyntax& syntax = toolbox.syntax;
        if (toolbox.mayLackOpen(tokenizer_) && !syntax.isObject())
            return grammar_.textWithout(trimmed(syntax.beforeName));
        if (!syntax.open.empty())
            return grammar_.sequence({piece(frame_.beforeAnswer), textBefore(syntax.open)});
        const Rule plain = grammar_.choice(
            {grammar_.range('!', '[' - 1), grammar_.range('[' + 1, '{' - 1), grammar_.range('{' + 1, 0xFF)});
        return grammar_.sequence({grammar_.optional(piece("[")), plain, grammar_.textWithout({})});
    }

    struct Calls {
        Rule opened; ///< The first has its opening tag.
        Rule any;
        Rule afterText;
    };

    Calls calls(const Toolbox& toolbox) {
        const ToolSyntax& syntax = toolbox.syntax;
        if (syntax.isChannel) {
            const Rule call = message(toolbox);
            return {call, call, call};
        }
        if (syntax.isAddressed)
            return addressedCalls(toolbox);
        std::vector<Rule> options;
        options.reserve(toolbox.callable.size());
        for (const Toolbox::Tool& tool : toolbox.callable)
            options.push_back(fromName(tool, syntax));
        const Rule named = grammar_.sequence({grammar_.choice(options), piece(syntax.afterArguments)});
        const Rule call = grammar_.sequence({piece(syntax.beforeName), named});
        const int most = toolbox.isParallel && !syntax.hasOneCall ? Grammar::unbounded : 1;
        if (!syntax.separator.empty()) {
            const Rule block = grammar_.sequence({piece(syntax.open), gap_, piece(syntax.listOpen),
                                                  grammar_.list(call, piece(syntax.separator), 1, most),
                                                  piece(syntax.listClose), piece(syntax.close)});
            return {block, block, block};
        }
        const Rule block = grammar_.sequence({piece(syntax.open), call, piece(syntax.close)});
        const Rule more = grammar_.repeat(grammar_.sequence({gap_, block}), 0, most == 1 ? 0 : most);
        const Rule opened = grammar_.sequence({block, more});
        if (syntax.isObject() || !toolbox.mayLackOpen(tokenizer_))
            return {opened, opened, opened};
        const Rule bare = grammar_.sequence({piece(trimmed(syntax.beforeName)), named, piece(syntax.close), more});
        const Rule any = grammar_.choice({opened, bare});
        return {opened, any, any};
    }

    bool isToken(std::string_view start) const { return withTokensMarked(start, tokenizer_).starts_with(tokenStart); }

private:
    bool hasToken(std::string_view text) const {
        return withTokensMarked(text, tokenizer_).find(tokenStart) != std::string::npos;
    }

    /// A call from its name to the end of its arguments.
    Rule fromName(const Toolbox::Tool& tool, const ToolSyntax& syntax) {
        return grammar_.sequence({grammar_.text(tool.name), id(syntax), lineBreak(syntax), piece(syntax.afterName),
                                  arguments(tool, syntax)});
    }

    /// Muse Glimmer's calls, each in a message to its tool.
    Calls addressedCalls(const Toolbox& toolbox) {
        const ToolSyntax& syntax = toolbox.syntax;
        const Rule start = grammar_.sequence({piece("<|message|>"), piece(syntax.open), piece(syntax.beforeName)});
        std::vector<Rule> options;
        options.reserve(toolbox.callable.size());
        for (const Toolbox::Tool& tool : toolbox.callable)
            options.push_back(grammar_.sequence({grammar_.text(tool.name), start, fromName(tool, syntax)}));
        const Rule call = grammar_.sequence(
            {piece(" to="), grammar_.choice(std::move(options)), piece(syntax.afterArguments), piece(syntax.close)});
        const Rule nextMessage = piece(frame_.afterThinking);
        const Rule all = grammar_.list(call, nextMessage, 1, toolbox.isParallel ? Grammar::unbounded : 1);
        return {all, all, grammar_.sequence({nextMessage, all})};
    }

    Rule byteBut(std::string_view excluded) {
        std::string others;
        for (int byte = 0; byte < Grammar::byteSymbols; ++byte)
            if (excluded.find(static_cast<char>(byte)) == std::string_view::npos)
                others += static_cast<char>(byte);
        return grammar_.oneOf(others);
    }

    std::string_view closeOf(const ReplyParser& parser) const {
        const std::string_view usual = trimmed(frame_.afterThinking);
        // A template may use other markers than its vocabulary's family does.
        const bool isOther = parser.isThinking() && usual.find(parser.awaitedClose()) == std::string_view::npos;
        return isOther ? parser.awaitedClose() : usual;
    }

    /// gpt-oss's call, whose header names the tool before or after the channel.
    Rule message(const Toolbox& toolbox) {
        const Rule channel = piece("<|channel|>commentary");
        const Rule to = piece(" to=functions.");
        const Rule type = grammar_.sequence({piece(" "), grammar_.optional(piece("<|constrain|>")), piece("json")});
        const Rule end = grammar_.sequence({grammar_.optional(type), piece("<|message|>")});
        std::vector<Rule> options;
        options.reserve(toolbox.callable.size());
        for (const Toolbox::Tool& tool : toolbox.callable) {
            const Rule recipient = grammar_.sequence({to, grammar_.text(tool.name)});
            const Rule header =
                grammar_.choice({grammar_.sequence({channel, recipient}), grammar_.sequence({recipient, channel})});
            options.push_back(grammar_.sequence({header, end, arguments(tool, toolbox.syntax)}));
        }
        return grammar_.choice(std::move(options));
    }

    Rule id(const ToolSyntax& syntax) {
        if (syntax.beforeId.empty())
            return piece("");
        const Rule character =
            grammar_.choice({grammar_.range('0', '9'), grammar_.range('A', 'Z'), grammar_.range('a', 'z')});
        return grammar_.optional(
            grammar_.sequence({piece(syntax.beforeId), grammar_.repeat(character, shortIdSize, shortIdSize)}));
    }

    /// Some of GLM's family put each tag on a line of its own.
    Rule lineBreak(const ToolSyntax& syntax) {
        return syntax.arguments == Arguments::Tagged && syntax.afterName.empty() ? grammar_.optional(piece("\n"))
                                                                                 : piece("");
    }

    Rule arguments(const Toolbox::Tool& tool, const ToolSyntax& syntax) {
        const bool isQuoted = syntax.arguments == Arguments::Quoted;
        const schema::Notation notation{.strings = isQuoted ? unescaped(piece(syntax.quote), syntax.quote)
                                                            : schema::Quoting{piece("\"")},
                                        .hasBareKeys = isQuoted,
                                        .takesPython = syntax.arguments != Arguments::Json,
                                        .hasAnyOrder = !tool.isStrict};
        schema::Compiler compiler(grammar_, tool.parameters, notation, tool.isStrict);
        if (syntax.arguments == Arguments::Keywords) {
            const auto keyword = [&](const std::string& name, Rule value) {
                return grammar_.sequence({grammar_.text(name + "="), value});
            };
            return compiler.members(keyword, piece(", "), notation.strings);
        }
        if (syntax.arguments == Arguments::Tagged) {
            const std::size_t firstTag = syntax.afterKey.find('>') + 1;
            const Rule afterKey = grammar_.sequence({piece(syntax.afterKey.substr(0, firstTag)), lineBreak(syntax),
                                                     piece(syntax.afterKey.substr(firstTag))});
            const Rule afterValue = grammar_.sequence({piece(syntax.afterValue), lineBreak(syntax)});
            const auto tagged = [&](const std::string& name, Rule value) {
                return grammar_.sequence({piece(syntax.beforeKey), grammar_.text(name), afterKey, value, afterValue});
            };
            return compiler.members(tagged, piece(""), unescaped(piece(""), trimmed(syntax.afterValue)));
        }
        return compiler.value(schema::Object);
    }

    schema::Quoting unescaped(Rule quote, std::string_view end) const {
        return isToken(end) ? schema::Quoting{quote, schema::Escapes::None}
                            : schema::Quoting{quote, schema::Escapes::NoneBeforeTag, end};
    }

    /// Any text that stops short of a piece's first tag.
    Rule textBefore(std::string_view text) {
        const std::size_t last = std::min(text.find_first_of(">]"), text.size());
        return grammar_.textWithout(isToken(text) ? "" : text.substr(0, last + 1));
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

} // namespace

std::optional<ReplyGrammar> replyGrammar(const Tokenizer& tokenizer, const ChatPrompt& prompt,
                                         std::string_view jsonSchema) {
    const Toolbox* toolbox = prompt.toolbox.get();
    if (jsonSchema.empty() && (toolbox == nullptr || !toolbox->needsEnforcing()))
        return std::nullopt;

    ReplyGrammar result;
    Grammar& grammar = result.grammar;
    Builder builder(grammar, tokenizer);
    std::vector<Rule> answers;
    std::vector<Rule> replies;
    const ReplyParser parser(tokenizer, prompt);
    Builder::Talk talk = builder.noTalk();
    Builder::Calls calls{};
    if (toolbox != nullptr) {
        calls = builder.calls(*toolbox);
        answers.push_back(calls.any);
        if (!toolbox->syntax.isChannel && !toolbox->syntax.isAddressed && builder.isToken(toolbox->syntax.open)) {
            talk = builder.talk(*toolbox);
            replies.push_back(grammar.sequence({builder.unclosedThinking(parser, talk.mention), calls.opened}));
        }
    }
    if (toolbox == nullptr || (!toolbox->isRequired && !jsonSchema.empty())) {
        answers.push_back(builder.jsonAnswer(schema::parse(jsonSchema)));
    } else if (!toolbox->isRequired) {
        const Rule text = builder.freeAnswer(*toolbox);
        // Text may be empty, and so covers calls that come alone, unless it has a header of its own.
        if (!toolbox->syntax.hasOneCall && !toolbox->syntax.isAddressed)
            answers.clear();
        answers.push_back(toolbox->syntax.hasOneCall ? text
                                                     : grammar.sequence({text, grammar.optional(calls.afterText)}));
    }
    replies.push_back(
        grammar.sequence({builder.thinking(parser, talk.beforeClose, talk.last), grammar.choice(std::move(answers))}));
    result.root = grammar.choice(std::move(replies));
    if (!grammar.prune(result.root))
        fail("No value fits the schema.");
    return result;
}

} // namespace parlor
