#include "engine/text/turns.h"

#include "engine/text/picture_slots.h"

#include "engine/text/tokenizers/unicode.h"

namespace parlor {
namespace {

void appendParagraph(jinja::Text& text, const jinja::Text& paragraph) {
    text.append(text.empty() || paragraph.empty() ? "" : "\n\n").append(paragraph);
}

bool awaitsResult(const std::vector<Turn>& turns) {
    return !turns.empty() && (turns.back().role == "tool" || !turns.back().toolCalls.empty());
}

} // namespace

bool isSystemRole(std::string_view role) {
    return role == "system" || role == "developer";
}

Arrangement arrangeAsGiven(std::span<const Message> messages, std::string_view sign) {
    Arrangement given;
    for (const Message& message : messages) {
        const auto origin = static_cast<jinja::Origin>(given.turns.size());
        given.turns.push_back({message.role, contentWithPictures(message, origin, sign),
                               jinja::Text(message.thinking, origin), message.toolCalls, message.toolCallId});
    }
    return given;
}

bool lacksAnswer(const Turn& turn) {
    return turn.role == "assistant" && withoutLeadingSpace(turn.content.view()).empty() && turn.toolCalls.empty();
}

Arrangement alternateRoles(Arrangement given) {
    Arrangement result;
    std::vector<Turn>& turns = result.turns;
    jinja::Text system;
    bool hasMoved = false;
    bool hasJoined = false;
    for (Turn& turn : given.turns) {
        if (turn.role == "tool" && !awaitsResult(turns))
            turn = {"user", turn.content};
        if (isSystemRole(turn.role)) {
            hasMoved |= !turns.empty() || !system.empty();
            appendParagraph(system, turn.content);
        } else if (lacksAnswer(turn)) {
            continue;
        } else if (!turns.empty() && turns.back().role == turn.role && turn.role != "tool") {
            hasJoined = true;
            appendParagraph(turns.back().content, turn.content);
            appendParagraph(turns.back().thinking, turn.thinking);
            turns.back().toolCalls.insert(turns.back().toolCalls.end(), turn.toolCalls.begin(), turn.toolCalls.end());
        } else {
            turns.push_back(std::move(turn));
        }
    }
    if (turns.empty() || turns.front().role != "user")
        turns.insert(turns.begin(), {"user", {}});
    if (!system.empty())
        turns.insert(turns.begin(), {"system", std::move(system)});

    if (hasMoved)
        result.notices.emplace_back(
            "This model takes one system prompt, so the system messages were joined at the start.");
    if (hasJoined)
        result.notices.emplace_back("This model needs turns that alternate, so messages in a row were joined.");
    return result;
}

Arrangement answerResults(Arrangement alternating) {
    Arrangement result{{}, std::move(alternating.notices)};
    std::vector<Turn>& turns = result.turns;
    for (Turn& turn : alternating.turns) {
        // The reply has some text, since some of those templates refuse an empty one.
        if (turn.role == "user" && awaitsResult(turns))
            turns.push_back({"assistant", jinja::Text("OK.")});
        turns.push_back(std::move(turn));
    }
    return result;
}

Arrangement foldSystemPrompt(Arrangement alternating) {
    std::vector<Turn>& turns = alternating.turns;
    if (isSystemRole(turns.front().role)) {
        appendParagraph(turns[0].content, turns[1].content);
        turns[1].content = std::move(turns[0].content);
        turns.erase(turns.begin());
        alternating.notices.emplace_back("This model takes no system prompt, so it was folded into the first message.");
    }
    return alternating;
}

} // namespace parlor
