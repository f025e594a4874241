#include "engine/text/tools/plain_prompt.h"

#include "engine/text/jinja/json.h"
#include "engine/text/tools/syntax.h"

#include <nlohmann/json.hpp>

namespace parlor {

void describeTools(std::vector<Turn>& turns, const nlohmann::ordered_json& definitions) {
    using jinja::fromOutside;
    if (turns.empty() || !isSystemRole(turns.front().role))
        turns.insert(turns.begin(), {"system", {}});
    jinja::Text& text = turns.front().content;
    text.append(text.empty() ? "" : "\n\n").append(plainPromptHeading);
    for (const auto& definition : definitions)
        text.append(jinja::toJson(jinja::fromJson(definition.at("function"), fromOutside), {}).text()).append("\n");
    const ToolSyntax& syntax = plainToolSyntax();
    text.append("\nTo call a function, reply with its name and arguments in exactly this form, and nothing else:\n\n");
    text.append(syntax.open).append(syntax.beforeName).append("function_name").append(syntax.afterName);
    text.append(R"({"argument_name": "value"})").append(syntax.afterArguments).append(syntax.close);
    // The last words count as a definition's, so that a cache which keeps those when it wraps keeps these too.
    text.append("\n\nCall a function whenever one can help, and never guess its result. Once you are given the result, "
                "answer the user in plain words.",
                fromOutside);
}

void giveResultsToUser(std::vector<Turn>& turns) {
    std::vector<Turn> plain;
    bool followsResult = false;
    for (Turn& turn : turns) {
        const bool isResult = turn.role == "tool";
        if (!isResult) {
            plain.push_back(std::move(turn));
        } else {
            jinja::Text& text =
                followsResult ? plain.back().content.append("\n") : plain.emplace_back(Turn{"user", {}}).content;
            text.append(plainResultTag).append("\n").append(turn.content).append("\n</tool_response>");
        }
        followsResult = isResult;
    }
    turns = std::move(plain);
}

} // namespace parlor
