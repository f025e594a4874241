#pragma once

#include "engine/base/token.h"
#include "engine/text/marked_text.h"

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace parlor {

struct Checkpoint;
struct TokenizerParts;

/// What an embedding model expects around a text.
struct TokenFrame {
    std::vector<Token> before;
    std::vector<Token> after;
};

/// A model's own tokenizer. It is immutable, cheap to copy, safe to share between threads, and outlives its checkpoint.
class Tokenizer {
public:
    /// Throws an Error that names what is missing or unsupported.
    explicit Tokenizer(const Checkpoint& checkpoint);

    /// The model's embedding table may be larger. Every call here accepts any id.
    std::size_t size() const;

    /// Plain text: no control token or marker is parsed, and no BOS is added. Throws an Error unless it is UTF-8.
    std::vector<Token> encode(std::string_view text) const;

    /// A rendered template, tokenised as one text. A control token or marker is parsed only where none of its
    /// spelling is literal.
    std::vector<Token> encode(const MarkedText& text) const;

    /// The bytes that a token stands for, which may be part of a character. Empty for a control token or an unknown id.
    std::string_view bytes(Token token) const;

    /// A token as the vocabulary spells it, such as "<|im_end|>".
    std::string_view spelling(Token token) const;

    /// The token with exactly this spelling.
    std::optional<Token> find(std::string_view spelling) const;

    /// Likewise, if it is a control token or a marker.
    std::optional<Token> findStructural(std::string_view spelling) const;

    bool isControl(Token token) const;

    /// Whether the token gives a prompt or a reply its structure but has bytes, such as "<think>".
    bool isMarker(Token token) const;

    /// Whether the token ends a reply: any of the model's end-of-text and end-of-turn tokens.
    bool endsReply(Token token) const;

    std::optional<Token> bos() const;
    std::optional<Token> eos() const;

    /// Whether a plain prompt starts with BOS.
    bool addsBos() const;

    const TokenFrame& frame() const;

    /// Whether encoding puts a space before the text, as SentencePiece does.
    bool addsSpace() const;

private:
    std::shared_ptr<const TokenizerParts> parts_;
};

} // namespace parlor
