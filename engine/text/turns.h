#pragma once

#include "engine/text/jinja/text.h"
#include "engine/text/message.h"

namespace parlor {

/// A message on its way to a template. The origin of its text is the index of the message that it came from.
struct Turn {
    std::string role;
    jinja::Text content;
    jinja::Text thinking = {};
    std::vector<ToolCall> toolCalls = {};
    std::string toolCallId = {};
};

/// A conversation in one of the shapes that templates accept.
struct Arrangement {
    std::vector<Turn> turns;
    std::vector<std::string> notices = {};
};

bool isSystemRole(std::string_view role);

Arrangement arrangeAsGiven(std::span<const Message> messages);

/// One system prompt at the most, then a user and an assistant in turn, apart from tools. No text is lost.
Arrangement alternateRoles(const Arrangement& given);

/// The system prompt of an alternating conversation becomes the start of the user's first turn.
Arrangement foldSystemPrompt(Arrangement alternating);

} // namespace parlor
