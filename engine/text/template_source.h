#pragma once

#include "engine/text/tokenizer.h"

#include <map>

namespace parlor {

/// The chat template that a checkpoint carries; empty if it has none.
std::string readChatTemplate(const Checkpoint& checkpoint);

/// ChatML, for a checkpoint without a template.
std::string fallbackChatTemplate(const Tokenizer& tokenizer);

/// The spellings that transformers hands a template as bos_token, eos_token and so on, by those names.
using SpecialTokens = std::map<std::string, std::string>;
SpecialTokens readSpecialTokens(const Checkpoint& checkpoint, const Tokenizer& tokenizer);

} // namespace parlor
