#pragma once

#include "engine/text/tokenizer.h"

namespace parlor {

struct FallbackTemplate {
    std::string name; ///< For the user, such as "ChatML".
    std::string source;
};

/// The published layout of a GGUF file's family, without its tools, for the families whose files Ollama writes with no
/// template. Empty for the others, and where the vocabulary lacks the layout's tokens.
std::optional<FallbackTemplate> familyChatTemplate(const Checkpoint& checkpoint, const Tokenizer& tokenizer);

} // namespace parlor
