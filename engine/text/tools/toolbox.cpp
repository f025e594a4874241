#include "engine/text/tools/toolbox.h"

#include "engine/base/fail.h"
#include "engine/formats/limits.h"

#include <algorithm>

namespace parlor {

Toolbox::Toolbox(const ToolSyntax& toolSyntax, const ToolOptions& options)
    : syntax(toolSyntax), isRequired(options.required && !options.forbidden), isParallel(options.parallel),
      isEnforced(options.enforced), isForbidden(options.forbidden) {
    using Json = nlohmann::ordered_json;
    checkJson("The list of tools", options.definitions, limits::requestJson);
    try {
        definitions = Json::parse(withoutLoneSurrogates(options.definitions));
        for (const Json& definition : definitions) {
            const Json& function = definition.at("function");
            const std::string name = function.at("name");
            if (options.only.empty() || std::ranges::count(options.only, name) > 0)
                callable.push_back({name, function.value("parameters", Json{{"additionalProperties", false}}),
                                    function.value("strict", false)});
        }
    } catch (const Json::exception& error) {
        fail("The tools are not a JSON list of functions: {:.300}", error.what());
    }
    if (callable.empty())
        fail("None of the tools can be called.");
}

const Toolbox::Tool* Toolbox::find(std::string_view name) const {
    const auto found = std::ranges::find(callable, name, &Tool::name);
    return found != callable.end() ? &*found : nullptr;
}

bool Toolbox::needsEnforcing() const {
    return isRequired || isForbidden || !isParallel || callable.size() < definitions.size() ||
           std::ranges::any_of(callable, &Tool::isStrict);
}

bool Toolbox::mayLackOpen(const Tokenizer& tokenizer) const {
    // A grammar can look out for only one tag that is spelt as text, so with a grammar the opening tag must be a token.
    return syntax.mayLackOpen && (!needsEnforcing() || (!syntax.isObject() && tokenizer.findStructural(syntax.open)));
}

std::vector<std::string> Toolbox::callStarts(const Tokenizer& tokenizer) const {
    const auto marked = [&](std::string_view piece) { return withoutWhiteSpace(withTokensMarked(piece, tokenizer)); };
    std::vector<std::string> starts = {"{", "[{"};
    if (!syntax.beforeName.empty()) {
        starts.push_back(marked(syntax.listOpen) + marked(syntax.beforeName));
        return starts;
    }
    for (const std::string_view next :
         {syntax.beforeId, syntax.afterName, syntax.beforeKey, syntax.close, std::string_view("{")})
        if (!next.empty())
            for (const Tool& tool : callable)
                starts.emplace_back(syntax.listOpen).append(tool.name).append(marked(next));
    return starts;
}

} // namespace parlor
