#pragma once

#include "engine/text/chat_format.h"

namespace parlor::fuzz {

bool isUtf8(std::string_view text);

/// Checks what a session relies on in a prompt.
void checkPrompt(const ChatPrompt& prompt);

/// Reads a checkpoint's tokenizer and template, and puts a text through both.
void useText(const Checkpoint& checkpoint, std::string_view text);

} // namespace parlor::fuzz
