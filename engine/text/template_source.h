#pragma once

#include "engine/text/family_templates.h"

#include <map>

namespace parlor {

/// The chat template that a checkpoint carries; empty if it has none.
std::string readChatTemplate(const Checkpoint& checkpoint);

/// The one that transformers takes in its place when there are tools; empty if it has none.
std::string readToolUseTemplate(const Checkpoint& checkpoint);

/// For a checkpoint without a template: its family's layout where Parlor has that, or else ChatML.
FallbackTemplate fallbackChatTemplate(const Checkpoint& checkpoint, const Tokenizer& tokenizer);

/// The spellings that transformers hands a template as bos_token, eos_token and so on, by those names.
using SpecialTokens = std::map<std::string, std::string>;
SpecialTokens readSpecialTokens(const Checkpoint& checkpoint, const Tokenizer& tokenizer);

} // namespace parlor
