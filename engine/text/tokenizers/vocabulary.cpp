#include "engine/text/tokenizers/vocabulary.h"

#include "engine/text/markers.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <random>
#include <utility>

namespace parlor {
namespace {

constexpr std::size_t maxSpellingBytes = 8192;

/// The seed is random, so that no file can be made to crowd its tokens into one run of slots.
const std::uint64_t hashSeed = std::random_device()();

std::uint32_t hashOf(std::string_view spelling) {
    return static_cast<std::uint32_t>(XXH3_64bits_withSeed(spelling.data(), spelling.size(), hashSeed));
}

/// Gemma's vocabulary has added tokens for these.
bool isHtmlTag(std::string_view name) {
    static constexpr auto tags = std::to_array<std::string_view>(
        {"a",   "b",   "bbox",  "blockquote", "body", "caption", "code",   "div",   "em", "footer", "h1",   "h2",
         "h3",  "h4",  "h5",    "h6",         "html", "i",       "iframe", "img",   "li", "s",      "span", "strong",
         "sub", "sup", "table", "tbody",      "td",   "tfoot",   "th",     "thead", "tr", "u",      "ul"});
    return std::ranges::count(tags, name.substr(name.starts_with('/') ? 1 : 0)) > 0;
}

} // namespace

void Vocabulary::reserve(std::size_t tokens) {
    const std::size_t slotCount = std::bit_ceil(tokens + tokens / 2 + 1);
    if (slotCount <= slots_.size())
        return;
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slotCount)))
        if (slot.token >= 0)
            slots_[slotOf(spelling(slot.token), slot.hash)] = slot;
}

void Vocabulary::set(Token token, TokenKind kind, std::string_view spelling, std::string_view bytes) {
    limits::check("The tokenizer", spelling.size(), maxSpellingBytes, "bytes in a token");
    reserve(++indexed_);
    if (!contains(token))
        entries_.resize(token + 1);
    entries_[token] = {text_.size(), static_cast<std::uint32_t>(spelling.size()),
                       static_cast<std::uint32_t>(bytes.size()), kind};
    text_.append(spelling).append(bytes);
    const std::uint32_t hash = hashOf(spelling);
    slots_[slotOf(spelling, hash)] = {hash, token};
}

std::string_view Vocabulary::spelling(Token token) const {
    if (!contains(token))
        return {};
    return {text_.data() + entries_[token].start, entries_[token].spellingSize};
}

std::string_view Vocabulary::bytes(Token token) const {
    if (kind(token) == TokenKind::Unused || kind(token) == TokenKind::Control)
        return {};
    const Entry& entry = entries_[token];
    return {text_.data() + entry.start + entry.spellingSize, entry.bytesSize};
}

std::optional<Token> Vocabulary::find(std::string_view spelling) const {
    const Token token = slots_[slotOf(spelling, hashOf(spelling))].token;
    return token >= 0 ? std::optional(token) : std::nullopt;
}

std::size_t Vocabulary::slotOf(std::string_view wanted, std::uint32_t hash) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = hash & mask;
    while (slots_[at].token >= 0 && (slots_[at].hash != hash || spelling(slots_[at].token) != wanted))
        at = (at + 1) & mask;
    return at;
}

std::optional<char> spelledByte(std::string_view spelling) {
    unsigned char byte = 0;
    if (spelling.size() != 6 || !spelling.starts_with("<0x") || !spelling.ends_with('>') ||
        std::from_chars(&spelling[3], &spelling[5], byte, 16).ptr != &spelling[5])
        return std::nullopt;
    return static_cast<char>(byte);
}

bool looksLikeMarker(std::string_view spelling) {
    if (spelling.size() < 3)
        return false;
    if (spelling.starts_with('<') && spelling.ends_with('>'))
        return !isHtmlTag(spelling.substr(1, spelling.size() - 2));
    return spelling.starts_with('[') && spelling.ends_with(']');
}

} // namespace parlor
