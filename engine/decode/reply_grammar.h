#pragma once

#include "engine/decode/grammar.h"
#include "engine/text/chat_format.h"

#include <optional>

namespace parlor {

struct ReplyGrammar {
    Grammar grammar;
    Grammar::Rule root = 0;
};

/// The replies to a prompt that think freely, and then give JSON that fits `jsonSchema` (if that is not empty) or call
/// the prompt's tools as they allow. Empty if nothing needs to be enforced. Throws an Error for a schema that cannot
/// be.
std::optional<ReplyGrammar> replyGrammar(const Tokenizer& tokenizer, const ChatPrompt& prompt,
                                         std::string_view jsonSchema);

} // namespace parlor
