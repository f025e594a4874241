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

/// `sign` stands for each picture.
Arrangement arrangeAsGiven(std::span<const Message> messages, std::string_view sign);

/// Whether it is a reply that was stopped before its answer, perhaps after some thinking.
bool lacksAnswer(const Turn& turn);

/// One system prompt at the most, then a user and an assistant in turn, apart from tools. A result that follows no
/// call becomes the user's. Replies without an answer are dropped, and no other text is lost.
Arrangement alternateRoles(Arrangement given);

/// Puts a short reply wherever the user speaks straight after a call or its result, which Mistral's templates refuse.
Arrangement answerResults(Arrangement alternating);

/// The system prompt of an alternating conversation becomes the start of the user's first turn.
Arrangement foldSystemPrompt(Arrangement alternating);

} // namespace parlor
