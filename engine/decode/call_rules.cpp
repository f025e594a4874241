#include "engine/decode/call_rules.h"

#include "engine/text/thinking_frame.h"
#include "engine/text/tokenizers/unicode.h"

namespace parlor {
namespace {

/// Bounded, or a model that is kept from what it would rather write pads for ever.
constexpr int longestCallSpace = 12;

const schema::Json& anySchema() {
    static const schema::Json anything = schema::Json::object();
    return anything;
}

} // namespace

CallRules::CallRules(Grammar& grammar, const Tokenizer& tokenizer, const Toolbox& toolbox)
    : TagRules(grammar, tokenizer), toolbox_(toolbox), syntax_(toolbox.syntax),
      space_(grammar.repeat(grammar.oneOf(" \n"), 0, longestCallSpace)) {}

CallRules::Calls CallRules::exactCalls() {
    const Calls calls = syntax_.isAddressed ? addressedCalls() : exactBlocks();
    freeImpossibleArguments();
    return calls;
}

CallRules::Calls CallRules::exactBlocks() {
    if (syntax_.isChannel) {
        const Rule call = channelCall();
        return {call, call, call};
    }
    const Rule gap = grammar_.repeat(grammar_.oneOf(" \n"), 0, 4);
    const Rule named = grammar_.sequence(
        {anyTool([&](const Toolbox::Tool& tool) { return fromName(tool); }), piece(syntax_.afterArguments)});
    const Rule call = grammar_.sequence({piece(syntax_.beforeName), named});
    const int most = toolbox_.isParallel && !syntax_.hasOneCall ? Grammar::unbounded : 1;
    if (!syntax_.separator.empty()) {
        const Rule block = grammar_.sequence({piece(syntax_.open), gap, piece(syntax_.listOpen),
                                              grammar_.list(call, piece(syntax_.separator), 1, most),
                                              piece(syntax_.listClose), piece(syntax_.close)});
        return {block, block, block};
    }
    const Rule block = grammar_.sequence({piece(syntax_.open), call, piece(syntax_.close)});
    const Rule more = grammar_.repeat(grammar_.sequence({gap, block}), 0, most == 1 ? 0 : most);
    const Rule opened = grammar_.sequence({block, more});
    if (syntax_.isObject() || !toolbox_.mayLackOpen(tokenizer_))
        return {opened, opened, opened};
    const Rule bare = grammar_.sequence({piece(trimmed(syntax_.beforeName)), named, piece(syntax_.close), more});
    const Rule any = grammar_.choice({opened, bare});
    return {opened, any, any};
}

/// Muse Glimmer's calls, each in a message to its tool.
CallRules::Calls CallRules::addressedCalls() {
    const Rule start = grammar_.sequence({piece("<|message|>"), piece(syntax_.open), piece(syntax_.beforeName)});
    const Rule named = anyTool([&](const Toolbox::Tool& tool) {
        return grammar_.sequence({grammar_.text(tool.name), start, fromName(tool)});
    });
    const Rule call = grammar_.sequence({piece(" to="), named, piece(syntax_.afterArguments), piece(syntax_.close)});
    const Rule nextMessage = piece(thinkingFrameFor(tokenizer_).afterThinking);
    const Rule all = grammar_.list(call, nextMessage, 1, toolbox_.isParallel ? Grammar::unbounded : 1);
    return {all, all, grammar_.sequence({nextMessage, all})};
}

/// gpt-oss's call, whose header names the tool before or after the channel.
Grammar::Rule CallRules::channelCall() {
    const Rule channel = piece("<|channel|>commentary");
    const Rule to = piece(" to=functions.");
    const Rule type = grammar_.sequence({piece(" "), grammar_.optional(piece("<|constrain|>")), piece("json")});
    const Rule end = grammar_.sequence({grammar_.optional(type), piece("<|message|>")});
    return anyTool([&](const Toolbox::Tool& tool) {
        const Rule recipient = grammar_.sequence({to, grammar_.text(tool.name)});
        const Rule header =
            grammar_.choice({grammar_.sequence({channel, recipient}), grammar_.sequence({recipient, channel})});
        return grammar_.sequence({header, end, arguments(tool, syntax_.arguments)});
    });
}

Grammar::Rule CallRules::forgivingBlock(Schemas schemas) {
    isForgiving_ = true;
    schemas_ = schemas;
    if (syntax_.isChannel) {
        const Rule block = channelBlock();
        freeImpossibleArguments();
        return block;
    }
    const Rule object = objectCall();
    const Rule own = syntax_.isObject() ? object : namedCall();
    freeImpossibleArguments();

    const Rule call = grammar_.choice({own, object});
    const Rule list = spaced({piece("["), grammar_.list(call, spaced({piece(","), piece("")}), 1), piece("]")});
    const auto several = [&](std::string_view separators) {
        const Rule separator = grammar_.optional(grammar_.oneOf(syntax_.isObject() ? separators : ""));
        return grammar_.sequence({call, grammar_.repeat(spaced({piece(""), separator, own}))});
    };
    const bool takesMore = !syntax_.close.empty() &&
                           (!syntax_.beforeName.empty() || (!syntax_.separator.empty() && syntax_.listOpen.empty()));
    const Rule body = grammar_.choice({list, takesMore ? several(",;") : call});
    const Rule close = syntax_.close.empty() ? piece("") : grammar_.sequence({space_, piece(syntax_.close)});
    // The token that ends a block may go on into the text after it.
    const Rule after = grammar_.textWithout({});
    std::vector<Rule> blocks;
    for (const std::string_view open : {syntax_.open, syntax_.otherOpen})
        if (!open.empty())
            blocks.push_back(grammar_.sequence({piece(open), space_, body, close, after}));
    // Without its opening tag, a call may yet turn out to be quoted, so nothing has to follow it.
    blocks.push_back(grammar_.sequence({grammar_.choice({list, several(";")}), space_}));
    return grammar_.choice(std::move(blocks));
}

Grammar::Rule CallRules::namedCall() {
    const Rule named = anyTool([&](const Toolbox::Tool& tool) { return fromName(tool); });
    const Rule call = grammar_.sequence({piece(withoutLeadingSpace(syntax_.beforeName)), named});
    return syntax_.afterArguments.empty() ? call : spaced({call, piece(trimmed(syntax_.afterArguments))});
}

Grammar::Rule CallRules::objectCall() {
    const auto key = [&](std::string_view name) { return grammar_.sequence({piece(name), piece(":"), space_}); };
    const Rule comma = grammar_.sequence({piece(","), space_});
    const Rule nameKey = key(R"("name")");
    const Rule argumentsKey = grammar_.choice({key(R"("arguments")"), key(R"("parameters")")});
    const Rule members = anyTool([&](const Toolbox::Tool& tool) {
        const Rule name = grammar_.sequence({nameKey, grammar_.text('"' + tool.name + '"')});
        const Rule given = grammar_.sequence({argumentsKey, arguments(tool, Arguments::Json)});
        return grammar_.choice({grammar_.sequence({name, comma, given}), grammar_.sequence({given, comma, name})});
    });
    const Rule type = grammar_.optional(grammar_.sequence({key(R"("type")"), piece(R"("function")"), comma}));
    const Rule id = grammar_.repeat(grammar_.sequence({comma, key(R"("id")"), piece("\""), shortId(), piece("\"")}), 0,
                                    syntax_.hasShortIds ? 1 : 0);
    return spaced({piece("{"), grammar_.sequence({type, members, id}), piece("}")});
}

/// It comes twice: while its header names the tool, after which the header is free, and then as CallReader holds it.
Grammar::Rule CallRules::channelBlock() {
    const Rule restOfHeader = grammar_.choice({grammar_.sequence({piece(" "), grammar_.textWithout({})}),
                                               piece("<|channel|>"), piece("<|constrain|>"), piece("<|message|>")});
    const Rule named = anyTool([&](const Toolbox::Tool& tool) {
        const Rule message = spaced({piece(syntax_.afterName), arguments(tool, syntax_.arguments)});
        return grammar_.sequence({grammar_.text(tool.name), grammar_.choice({restOfHeader, message})});
    });
    return grammar_.sequence({piece(syntax_.open), named});
}

Grammar::Rule CallRules::spaced(const std::vector<Rule>& parts) {
    std::vector<Rule> all;
    for (const Rule part : parts)
        all.insert(all.end(), {part, space_});
    all.pop_back();
    return grammar_.sequence(std::move(all));
}

Grammar::Rule CallRules::anyTool(const std::function<Rule(const Toolbox::Tool&)>& ruleOf) {
    std::vector<Rule> options;
    options.reserve(toolbox_.callable.size());
    for (const Toolbox::Tool& tool : toolbox_.callable)
        options.push_back(ruleOf(tool));
    return grammar_.choice(std::move(options));
}

Grammar::Rule CallRules::fromName(const Toolbox::Tool& tool) {
    const Rule id = syntax_.beforeId.empty()
                        ? piece("")
                        : grammar_.optional(grammar_.sequence({piece(syntax_.beforeId), shortId()}));
    const Rule afterName = piece(syntax_.afterName);
    const bool mayLackTag = isForgiving_ && syntax_.arguments == Arguments::Json;
    return grammar_.sequence({grammar_.text(tool.name), id, lineBreak(),
                              mayLackTag ? grammar_.optional(afterName) : afterName,
                              arguments(tool, syntax_.arguments)});
}

Grammar::Rule CallRules::shortId() {
    const Rule character =
        grammar_.choice({grammar_.range('0', '9'), grammar_.range('A', 'Z'), grammar_.range('a', 'z')});
    return grammar_.repeat(character, shortIdSize, shortIdSize);
}

/// Some of GLM's family put each tag on a line of its own.
Grammar::Rule CallRules::lineBreak() {
    return syntax_.arguments == Arguments::Tagged && syntax_.afterName.empty() ? grammar_.optional(piece("\n"))
                                                                               : piece("");
}

Grammar::Rule CallRules::arguments(const Toolbox::Tool& tool, Arguments form) {
    if (!isForgiving_ && (tool.isStrict || !toolbox_.isEnforced))
        return fittingArguments(tool.parameters, form, tool.isStrict);
    if (!free_.contains(form))
        free_[form] = freeArguments(form);
    if (schemas_ == Schemas::Ignored)
        return free_[form];
    const auto fitting = grammar_.attempt([&] { return fittingArguments(tool.parameters, form, false); });
    return fitting ? attempted_.emplace_back(grammar_.choice({*fitting}), form).first : free_[form];
}

Grammar::Rule CallRules::fittingArguments(const schema::Json& parameters, Arguments form, bool isStrict) {
    const schema::Notation notation = notationOf(form, isStrict);
    schema::Compiler compiler(grammar_, parameters, notation, isStrict);
    const auto named = [&](const std::string& name, Rule value) { return member(form, grammar_.text(name), value); };
    if (form == Arguments::Keywords)
        return compiler.members(named, isForgiving_ ? spaced({piece(","), piece("")}) : piece(", "), notation.strings);
    if (form == Arguments::Tagged)
        return compiler.members(named, piece(""), taggedStrings());
    return compiler.value(schema::Object);
}

Grammar::Rule CallRules::freeArguments(Arguments form) {
    if (form == Arguments::Tagged) {
        const Rule name = grammar_.repeat(byteBut("<>\"\n"), 1);
        return grammar_.repeat(member(form, name, grammar_.textWithout(taggedStrings().avoided)));
    }
    schema::Compiler compiler(grammar_, anySchema(), notationOf(form, false), false);
    if (form != Arguments::Keywords)
        return compiler.value(schema::Object);
    const Rule letter = grammar_.choice(
        {grammar_.range('0', '9'), grammar_.range('A', 'Z'), grammar_.range('a', 'z'), grammar_.oneOf("_-")});
    return grammar_.list(member(form, grammar_.repeat(letter, 1), compiler.value()), spaced({piece(","), piece("")}));
}

void CallRules::freeImpossibleArguments() {
    const std::vector<bool> ends = grammar_.rulesThatEnd();
    for (const auto& [rule, form] : attempted_)
        if (!ends[rule])
            grammar_.addOption(rule, free_[form]);
}

Grammar::Rule CallRules::member(Arguments form, Rule name, Rule value) {
    if (form == Arguments::Keywords)
        return grammar_.sequence({name, piece("="), value});
    const std::size_t firstTag = syntax_.afterKey.find('>') + 1;
    return grammar_.sequence({piece(syntax_.beforeKey), name, piece(syntax_.afterKey.substr(0, firstTag)), lineBreak(),
                              piece(syntax_.afterKey.substr(firstTag)), value, piece(syntax_.afterValue), lineBreak()});
}

schema::Notation CallRules::notationOf(Arguments form, bool isStrict) {
    const bool isQuoted = form == Arguments::Quoted;
    return {.strings = isQuoted ? unescaped(piece(syntax_.quote), syntax_.quote) : schema::Quoting{piece("\"")},
            .hasBareKeys = isQuoted,
            .takesPython = form != Arguments::Json,
            .hasAnyOrder = !isStrict,
            .isForgiving = isForgiving_};
}

schema::Quoting CallRules::taggedStrings() {
    // Where the closing tag has a line of its own, a value may spell it within a line.
    const std::string_view end = trimmed(syntax_.afterValue);
    return unescaped(piece(""), isForgiving_ && !isToken(end) ? withoutTrailingSpace(syntax_.afterValue) : end);
}

schema::Quoting CallRules::unescaped(Rule quote, std::string_view end) const {
    return isToken(end) ? schema::Quoting{quote, schema::Escapes::None}
                        : schema::Quoting{quote, schema::Escapes::NoneBeforeTag, end};
}

} // namespace parlor
