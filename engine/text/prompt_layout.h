#pragma once

#include "engine/text/chat_format.h"
#include "engine/text/jinja/text.h"

namespace parlor {

/// Tokenises a rendered conversation, and finds its parts among the tokens. `history` is the same conversation rendered
/// without the generation prompt.
ChatPrompt layOutPrompt(const jinja::Text& text, std::string_view history, std::span<const Message> messages,
                        const Tokenizer& tokenizer, std::span<const jinja::Text::Mark> pictures);

} // namespace parlor
