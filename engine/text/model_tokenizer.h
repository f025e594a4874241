#pragma once

#include "engine/base/token.h"

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace parlor {

class Tokenizer;

/// Turns text into a model's tokens. Copies share one vocabulary and keep none of the model's files or weights. Any
/// thread may use one, while the model runs and after it has gone.
class ModelTokenizer {
public:
    /// Reads only the tokenizer, so a vocabulary without weights will do. A model that is open has its own in
    /// ModelInfo. Throws an Error that names the cause.
    explicit ModelTokenizer(const std::filesystem::path& model);
    explicit ModelTokenizer(const Tokenizer& shared);

    /// No control token is parsed, and no start token is added. Throws an Error unless the text is UTF-8.
    std::vector<Token> tokenize(std::string_view text) const;
    /// Likewise for a text that its author has laid out with control tokens, whose spellings are parsed.
    std::vector<Token> tokenizeFormatted(std::string_view text) const;

    /// The bytes of some tokens, with control tokens spelt out. A token may hold only part of a character.
    std::string spell(std::span<const Token> tokens) const;
    bool isControl(Token token) const;

    std::optional<Token> startToken() const;
    std::optional<Token> endToken() const;
    /// Whether a prompt begins with the start token.
    bool addsStartToken() const;
    /// Whether a space is put before a text, as SentencePiece does.
    bool addsSpace() const;

private:
    std::shared_ptr<const Tokenizer> tokenizer_;
};

} // namespace parlor
