#pragma once

#include "engine/text/picture_slots.h"
#include "engine/text/tokenizer.h"

#include <chrono>
#include <span>

namespace parlor {

struct Toolbox;

struct TemplateOptions {
    std::optional<bool> thinking = {}; ///< Unset leaves it to the template. See ChatFormat::canToggleThinking().
    std::string variables = {};        ///< Values for the template's variables, as a JSON object; or empty.
    ToolOptions tools = {};
    PictureMarkup pictures = {}; ///< Needed for the tokens of messages with pictures.
};

struct ChatPrompt {
    std::vector<Token> tokens;
    std::vector<std::string> notices; ///< What had to change for the template to accept the messages.

    /// How many leading tokens hold the system prompt, the template's own included; 0 if it is not at the start.
    std::size_t systemTokens = 0;

    /// The index of the first token of the generation prompt; tokens.size() if there is none.
    std::size_t generationStart = 0;

    /// For each message, the index of about its first token. They never decrease: a message that the template drops, or
    /// moves further on, starts where the next one does.
    std::vector<std::size_t> messageStarts;

    /// Text that ends the reply, where the template's turn markers are not among the model's end tokens.
    std::vector<std::string> endTexts;

    std::shared_ptr<const Toolbox> toolbox; ///< Null without tools.
};

/// Turns a conversation into the prompt that a model was trained on, through its Jinja template. It is immutable, cheap
/// to copy and safe to share between threads.
class ChatFormat {
public:
    using Time = std::chrono::system_clock::time_point;

    /// The template in `source` or, if that is empty, the checkpoint's own, or a fallback if it has none. Throws an
    /// Error for a syntax error.
    ChatFormat(const Checkpoint& checkpoint, const Tokenizer& tokenizer, std::string_view source = {});
    ChatFormat(std::string_view source, std::string bosToken, std::string eosToken);

    const std::string& source() const;
    bool isFallback() const;

    /// Whether TemplateOptions::thinking changes the prompt.
    bool canToggleThinking() const;

    /// Whether leaving TemplateOptions::thinking unset gives another prompt than turning it off.
    bool thinksByDefault() const;

    /// Whether the template shows tools to the model, and its calls can be read. If not, prompt() describes them
    /// itself.
    bool hasOwnTools() const;

    /// Exactly what transformers renders, with the generation prompt. Throws an Error if the template raises one.
    std::string render(std::span<const Message> messages, Time now, const TemplateOptions& options = {}) const;

    /// The tokens of render(), where no message's text becomes a control token. Empty replies are left out. Messages
    /// that the template refuses or ignores (a system prompt, or roles that do not alternate) are rearranged first.
    ChatPrompt prompt(std::span<const Message> messages, const Tokenizer& tokenizer, Time now,
                      const TemplateOptions& options = {}) const;

private:
    struct Parts;
    std::shared_ptr<const Parts> parts_;
};

} // namespace parlor
