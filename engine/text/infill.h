#pragma once

#include "engine/text/message.h"
#include "engine/text/tokenizer.h"

#include <span>

namespace parlor {

/// The prompt that asks for what lies between two texts, after parts of other files. They all stay text. Empty if the
/// vocabulary has no tokens for that.
MarkedText infillPrompt(const Tokenizer& tokenizer, std::string_view prefix, std::string_view suffix,
                        std::span<const NamedText> otherFiles = {});

} // namespace parlor
