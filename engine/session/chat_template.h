#pragma once

#include "engine/session/session.h"

namespace parlor {

class ChatFormat;

/// A chat template on its own, to check it or to see what it renders without loading a model.
class ChatTemplate {
public:
    /// Takes Jinja, and the spellings for its bos_token and eos_token. Throws an Error for a syntax error.
    explicit ChatTemplate(std::string_view source, std::string startToken = {}, std::string endToken = {});

    /// The one that a Session would use: `source` if there is any, or else the model's own, or else a fallback. A
    /// vocabulary without weights will do for the model.
    static ChatTemplate ofModel(const std::filesystem::path& model, std::string_view source = {});

    /// The Jinja that a model carries; empty if it has none.
    static std::string sourceIn(const std::filesystem::path& model);

    bool isFallback() const;
    bool canToggleThinking() const;

    /// Exactly what transformers renders, with the generation prompt. Of the options, it takes the time, the thinking,
    /// the variables and the tools. Throws an Error if the template raises one.
    std::string render(std::span<const Message> messages, const ChatOptions& options = {}) const;

private:
    explicit ChatTemplate(const ChatFormat& format);

    std::shared_ptr<const ChatFormat> format_;
};

} // namespace parlor
