#pragma once

#include "engine/text/message.h"
#include "engine/text/tools/syntax.h"

#include <nlohmann/json.hpp>

namespace parlor {

/// The tools that one reply may call, and how its model writes a call.
struct Toolbox {
    struct Tool {
        std::string name;
        nlohmann::ordered_json parameters; ///< A JSON Schema.
        bool isStrict = false;
    };

    /// Throws an Error unless the definitions are a list of functions with names.
    Toolbox(const ToolSyntax& toolSyntax, const ToolOptions& options);

    /// Null for a name that cannot be called.
    const Tool* find(std::string_view name) const;

    /// Whether the options ask something of the whole reply, which then needs a grammar from its start.
    bool needsEnforcing() const;

    /// Whether a call without its opening tag may come anywhere in the answer.
    bool mayLackOpen(const Tokenizer& tokenizer) const;

    /// The texts that, after an opening token in the thinking, show a call and not a mere mention. They have their
    /// tokens marked and no white space. White space may precede one that starts with one of `callBrackets`.
    std::vector<std::string> callStarts(const Tokenizer& tokenizer) const;
    static constexpr std::string_view callBrackets = "<[{";

    const ToolSyntax& syntax;
    nlohmann::ordered_json definitions; ///< For the template.
    std::vector<Tool> callable;
    bool isRequired;
    bool isParallel;
    bool isEnforced;
    bool isForbidden;
};

} // namespace parlor
