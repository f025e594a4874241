#pragma once

#include "engine/decode/schema/compiler.h"
#include "engine/decode/tag_rules.h"
#include "engine/text/tools/toolbox.h"

namespace parlor {

/// Adds the calls of a reply's tools to a grammar. Each object serves once.
class CallRules : TagRules {
public:
    CallRules(Grammar& grammar, const Tokenizer& tokenizer, const Toolbox& toolbox);

    struct Calls {
        Rule opened; ///< The first has its opening tag.
        Rule any;
        Rule afterText;
    };

    /// All of a reply's calls, just as the family's template writes them. Throws an Error for a schema that cannot be
    /// enforced, where the toolbox leaves no other way.
    Calls exactCalls();

    enum class Schemas { Enforced, Ignored };

    /// One block of calls, in any of the forms that parseBlock() reads and that a model could not be led away from
    /// without a loss. A schema that cannot be enforced leaves its arguments free.
    Rule forgivingBlock(Schemas schemas);

private:
    using Arguments = ToolSyntax::Arguments;

    Calls exactBlocks();
    Calls addressedCalls();
    Rule channelCall();

    Rule namedCall();
    Rule objectCall();
    Rule channelBlock();
    /// The parts, with any white space between them.
    Rule spaced(const std::vector<Rule>& parts);

    /// A choice of the rule that `ruleOf` gives for each tool.
    Rule anyTool(const std::function<Rule(const Toolbox::Tool&)>& ruleOf);
    /// A call from its name to the end of its arguments.
    Rule fromName(const Toolbox::Tool& tool);
    Rule shortId();
    Rule lineBreak();

    Rule arguments(const Toolbox::Tool& tool, Arguments form);
    Rule fittingArguments(const schema::Json& parameters, Arguments form, bool isStrict);
    Rule freeArguments(Arguments form);
    /// Frees the arguments whose schemas no value fits, which would keep their tools from being called.
    void freeImpossibleArguments();
    Rule member(Arguments form, Rule name, Rule value);
    schema::Notation notationOf(Arguments form, bool isStrict);
    schema::Quoting taggedStrings();
    schema::Quoting unescaped(Rule quote, std::string_view end) const;

    const Toolbox& toolbox_;
    const ToolSyntax& syntax_;
    Rule space_;
    bool isForgiving_ = false;
    Schemas schemas_ = Schemas::Enforced;
    std::map<Arguments, Rule> free_;
    /// The choices that may still be given the free arguments as an option.
    std::vector<std::pair<Rule, Arguments>> attempted_;
};

} // namespace parlor
