#pragma once

#include "engine/text/message.h"
#include "engine/text/tokenizer.h"

#include <chrono>
#include <span>

namespace parlor {

struct ChatPrompt {
    std::vector<Token> tokens;
    std::vector<std::string> notices; ///< What had to change for the template to accept the messages.
};

/// Turns a conversation into the prompt that a model was trained on, through its Jinja template.
class ChatFormat {
public:
    using Time = std::chrono::system_clock::time_point;

    /// The checkpoint's own template, or a fallback if it has none. Throws an Error for a syntax error.
    ChatFormat(const Checkpoint& checkpoint, const Tokenizer& tokenizer);
    ChatFormat(std::string_view source, std::string bosToken, std::string eosToken);

    bool isFallback() const;

    /// Exactly what transformers renders, with the generation prompt. Throws an Error if the template raises one.
    std::string render(std::span<const Message> messages, Time now) const;

    /// The tokens of render(), where no message's text becomes a control token. Messages that the template refuses (a
    /// system prompt, or roles that do not alternate) are rearranged first.
    ChatPrompt prompt(std::span<const Message> messages, const Tokenizer& tokenizer, Time now) const;

private:
    struct Parts;
    std::shared_ptr<const Parts> parts_;
};

} // namespace parlor
