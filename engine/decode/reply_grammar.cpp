#include "engine/decode/reply_grammar.h"

#include "engine/base/fail.h"
#include "engine/decode/call_rules.h"
#include "engine/decode/schema/compiler.h"
#include "engine/text/reply_parser.h"
#include "engine/text/thinking_frame.h"
#include "engine/text/tools/toolbox.h"

#include <algorithm>

namespace parlor {
namespace {

class Builder : public TagRules {
public:
    Builder(Grammar& grammar, const Tokenizer& tokenizer)
        : TagRules(grammar, tokenizer), frame_(thinkingFrameFor(tokenizer)),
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

    /// It cannot even start as a call does, since a model that is kept from one would write the next best thing.
    Rule answerWithoutCalls(const ToolSyntax& syntax) {
        return grammar_.sequence({piece(frame_.beforeAnswer), gap_,
                                  byteBut(std::string(Toolbox::callBrackets).append(whiteSpace)),
                                  textBefore(syntax.open)});
    }

private:
    bool hasToken(std::string_view text) const {
        return withTokensMarked(text, tokenizer_).find(tokenStart) != std::string::npos;
    }

    std::string_view closeOf(const ReplyParser& parser) const {
        const std::string_view usual = trimmed(frame_.afterThinking);
        // A template may use other markers than its vocabulary's family does.
        const bool isOther = parser.isThinking() && usual.find(parser.awaitedClose()) == std::string_view::npos;
        return isOther ? parser.awaitedClose() : usual;
    }

    /// Any text that stops short of a piece's first tag.
    Rule textBefore(std::string_view text) {
        const std::size_t last = std::min(text.find_first_of(">]"), text.size());
        return grammar_.textWithout(isToken(text) ? "" : text.substr(0, last + 1));
    }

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
    std::vector<Grammar::Rule> answers;
    std::vector<Grammar::Rule> replies;
    const ReplyParser parser(tokenizer, prompt);
    Builder::Talk talk = builder.noTalk();
    CallRules::Calls calls{};
    const bool mayCall = toolbox != nullptr && !toolbox->isForbidden;
    if (mayCall) {
        calls = CallRules(grammar, tokenizer, *toolbox).exactCalls();
        answers.push_back(calls.any);
        if (!toolbox->syntax.isChannel && !toolbox->syntax.isAddressed && builder.isToken(toolbox->syntax.open)) {
            talk = builder.talk(*toolbox);
            replies.push_back(grammar.sequence({builder.unclosedThinking(parser, talk.mention), calls.opened}));
        }
    }
    if (toolbox == nullptr || (!toolbox->isRequired && !jsonSchema.empty())) {
        answers.push_back(builder.jsonAnswer(schema::parse(jsonSchema)));
    } else if (!mayCall) {
        answers.push_back(builder.answerWithoutCalls(toolbox->syntax));
    } else if (!toolbox->isRequired) {
        const Grammar::Rule text = builder.freeAnswer(*toolbox);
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
