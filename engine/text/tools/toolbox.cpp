#include "engine/text/tools/toolbox.h"

#include "engine/base/fail.h"
#include "engine/formats/json_limits.h"

#include <algorithm>

namespace parlor {

Toolbox::Toolbox(const ToolSyntax& toolSyntax, const ToolOptions& options)
    : syntax(toolSyntax), isRequired(options.required), isParallel(options.parallel) {
    using Json = nlohmann::ordered_json;
    checkJson("The list of tools", options.definitions, requestJson);
    try {
        definitions = Json::parse(options.definitions);
        for (Json& definition : definitions) {
            Json& function = definition.at("function");
            const std::string name = function.at("name");
            // gpt-oss's template fails without one.
            if (syntax.isChannel)
                function.emplace("description", "");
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

} // namespace parlor
