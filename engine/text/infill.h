#pragma once

#include "engine/text/tokenizer.h"

namespace parlor {

/// The prompt that asks for what lies between two texts, which stay text. Empty if the vocabulary has no tokens for
/// that.
MarkedText infillPrompt(const Tokenizer& tokenizer, std::string_view prefix, std::string_view suffix);

} // namespace parlor
