#include "engine/text/tools/tool_turns.h"

#include "engine/text/jinja/json.h"
#include "engine/text/jinja/printing.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace parlor {
namespace {

using jinja::Text;

Text argumentsText(const ToolCall& call, const ToolSyntax& syntax) {
    const jinja::Value arguments = jinja::parseJson(call.arguments, jinja::fromOutside, "A call's arguments");
    if (syntax.arguments != ToolSyntax::Arguments::Keywords)
        return jinja::toJson(arguments, {}).text();
    Text text;
    for (const auto& [name, value] : arguments.entries()) {
        text.append(text.empty() ? "" : ", ").append(name.text()).append("=");
        jinja::print(text, value.isString() ? jinja::toJson(value, {}) : value);
    }
    return text;
}

void writeCalls(Turn& turn, const ToolSyntax& syntax) {
    const bool isList = !syntax.separator.empty();
    for (const ToolCall& call : turn.toolCalls) {
        if (isList && &call != &turn.toolCalls.front())
            turn.content.append(syntax.separator);
        else
            turn.content.append(syntax.open).append(syntax.listOpen);
        turn.content.append(syntax.beforeName).append(call.name, jinja::fromOutside).append(syntax.afterName);
        turn.content.append(argumentsText(call, syntax)).append(syntax.afterArguments);
        if (!isList || &call == &turn.toolCalls.back())
            turn.content.append(syntax.listClose).append(syntax.close);
    }
    turn.toolCalls.clear();
}

/// Each call becomes a turn of its own, followed by its result.
std::vector<Turn> oneCallEach(std::vector<Turn> turns) {
    std::vector<Turn> result;
    for (auto turn = turns.begin(); turn != turns.end(); ++turn) {
        const std::vector<ToolCall> calls = turn->toolCalls;
        if (calls.size() <= 1) {
            result.push_back(std::move(*turn));
            continue;
        }
        const auto results =
            std::find_if(turn + 1, turns.end(), [](const Turn& later) { return later.role != "tool"; });
        Turn calling = std::move(*turn);
        for (const ToolCall& call : calls) {
            calling.toolCalls = {call};
            result.push_back(std::exchange(calling, {"assistant", {}}));
            const auto found = std::ranges::find(turn + 1, results, call.id, &Turn::toolCallId);
            if (found != results) {
                std::rotate(++turn, found, found + 1);
                result.push_back(std::move(*turn));
            }
        }
    }
    return result;
}

void shorten(std::string& id) {
    if (!isShortId(id))
        id = fmt::format("{:09x}", std::hash<std::string>()(id) >> 28);
}

} // namespace

void adaptToolTurns(std::vector<Turn>& turns, const ToolSyntax& syntax, bool rendersCalls) {
    if (syntax.hasOneCall)
        turns = oneCallEach(std::move(turns));
    for (Turn& turn : turns) {
        if (syntax.hasShortIds && turn.role == "tool")
            shorten(turn.toolCallId);
        for (ToolCall& call : turn.toolCalls)
            if (syntax.hasShortIds)
                shorten(call.id);
        // gpt-oss's template shows either as the thinking before a call, and refuses both.
        if (syntax.isChannel && !turn.toolCalls.empty() && !turn.thinking.empty() && !turn.content.empty())
            turn.thinking.append("\n\n").append(std::exchange(turn.content, {}));
        if (!rendersCalls)
            writeCalls(turn, syntax);
    }
}

} // namespace parlor
