#include "engine/text/tools/tool_turns.h"

#include "engine/text/jinja/json.h"
#include "engine/text/jinja/printing.h"
#include "engine/text/picture_slots.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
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

/// Where a call has lines of its own, a model starts a paragraph for it after text, and a line after another call.
std::string_view spaceBefore(const Text& written, const ToolSyntax& syntax) {
    if (!syntax.beforeName.starts_with('\n') || written.empty() || written.view().ends_with('\n'))
        return "";
    return written.view().ends_with(syntax.close) ? "\n" : "\n\n";
}

void writeCalls(Turn& turn, const ToolSyntax& syntax) {
    const bool isList = !syntax.separator.empty();
    for (const ToolCall& call : turn.toolCalls) {
        if (isList && &call != &turn.toolCalls.front())
            turn.content.append(syntax.separator);
        else
            turn.content.append(spaceBefore(turn.content, syntax)).append(syntax.open).append(syntax.listOpen);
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

/// Templates match results to calls by their ids. So each call gets one of its own, and a result that names none of its
/// turn's calls answers the first that is left.
void pairIds(std::vector<Turn>& turns) {
    for (auto turn = turns.begin(); turn != turns.end(); ++turn) {
        if (turn->toolCalls.empty())
            continue;
        std::vector<Turn*> unpaired;
        for (auto result = turn + 1; result != turns.end() && result->role == "tool"; ++result)
            unpaired.push_back(&*result);
        std::vector<ToolCall*> unanswered;
        std::set<std::string> ids;
        for (ToolCall& call : turn->toolCalls) {
            const auto result = std::ranges::find(unpaired, call.id, &Turn::toolCallId);
            if (call.id.empty() || ids.contains(call.id))
                call.id = fmt::format("call_{}_{}", turn - turns.begin(), ids.size());
            ids.insert(call.id);
            if (result == unpaired.end()) {
                unanswered.push_back(&call);
            } else {
                (*result)->toolCallId = call.id;
                unpaired.erase(result);
            }
        }
        for (std::size_t index = 0; index < std::min(unpaired.size(), unanswered.size()); ++index)
            unpaired[index]->toolCallId = unanswered[index]->id;
    }
}

void shorten(std::string& id) {
    if (!isShortId(id))
        id = fmt::format("{:09x}", std::hash<std::string>()(id) >> 28);
}

} // namespace

void adaptToolTurns(std::vector<Turn>& turns, const ToolSyntax& syntax, bool rendersCalls) {
    pairIds(turns);
    if (syntax.hasOneCall)
        turns = oneCallEach(std::move(turns));
    for (Turn& turn : turns) {
        if (syntax.hasShortIds && turn.role == "tool")
            shorten(turn.toolCallId);
        for (ToolCall& call : turn.toolCalls) {
            if (syntax.hasShortIds)
                shorten(call.id);
            if (call.arguments.empty())
                call.arguments = "{}";
        }
        // gpt-oss's template shows either as the thinking before a call, and refuses both.
        if (syntax.isChannel && !turn.toolCalls.empty() && !turn.thinking.empty() && !turn.content.empty())
            turn.thinking.append("\n\n").append(std::exchange(turn.content, {}));
        if (!rendersCalls)
            writeCalls(turn, syntax);
    }
}

void moveResultPictures(std::vector<Turn>& turns, std::string_view sign) {
    Text pictures;
    for (auto turn = turns.begin(); turn != turns.end(); ++turn) {
        if (turn->role != "tool")
            continue;
        Text text;
        std::size_t done = 0;
        for (const std::size_t at : findSigns(turn->content, sign)) {
            text.append(turn->content, done, at);
            done = at + sign.size();
            pictures.append(sign);
        }
        turn->content = text.append(turn->content, done, turn->content.size());
        if (!pictures.empty() && (turn + 1 == turns.end() || turn[1].role != "tool"))
            turn = turns.insert(turn + 1, {"user", Text("The tool's pictures:\n").append(std::exchange(pictures, {}))});
    }
}

} // namespace parlor
