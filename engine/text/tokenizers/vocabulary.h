#pragma once

#include "engine/base/token.h"
#include "engine/formats/limits.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace parlor {

enum class TokenKind : std::uint8_t {
    Unused,
    Text,    ///< The only kind that merges can make.
    Byte,    ///< Spelt like <0x0A>.
    Marker,  ///< Structure that is shown, such as <think>. Only a template can write it.
    Control, ///< Structure that is not shown. Only a template can write it.
};

/// Every token's spelling and bytes, in one block of memory, with an index by spelling.
class Vocabulary {
public:
    /// Ids must be under this.
    static constexpr Token maxSize = limits::tokens;

    /// Room for this many tokens, so that the index need not grow.
    void reserve(std::size_t tokens);

    /// Of two tokens with one spelling, find() gives the one set last. Throws an Error for a spelling that is too long.
    void set(Token token, TokenKind kind, std::string_view spelling, std::string_view bytes);
    void setKind(Token token, TokenKind kind) { entries_[token].kind = kind; }

    std::size_t size() const { return entries_.size(); }
    bool contains(std::int64_t token) const { return token >= 0 && token < std::ssize(entries_); }
    TokenKind kind(Token token) const { return contains(token) ? entries_[token].kind : TokenKind::Unused; }
    std::string_view spelling(Token token) const;
    std::string_view bytes(Token token) const;
    std::optional<Token> find(std::string_view spelling) const;
    /// Likewise, if plain text may make it.
    std::optional<Token> findText(std::string_view spelling) const {
        const auto token = find(spelling);
        return token && kind(*token) == TokenKind::Text ? token : std::nullopt;
    }

private:
    struct Entry {
        std::size_t start = 0; ///< In text_, of the spelling and then the bytes.
        std::uint32_t spellingSize = 0;
        std::uint32_t bytesSize = 0;
        TokenKind kind = TokenKind::Unused;
    };
    struct Slot {
        std::uint32_t hash = 0;
        Token token = -1;
    };

    std::size_t slotOf(std::string_view wanted, std::uint32_t hash) const;

    std::string text_;
    std::vector<Entry> entries_;
    std::vector<Slot> slots_ = std::vector<Slot>(1); ///< Open addressing; a power of two, at most two thirds full.
    std::size_t indexed_ = 0;
};

/// The byte that a spelling such as <0x0A> names.
std::optional<char> spelledByte(std::string_view spelling);

} // namespace parlor
