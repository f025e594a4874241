#include "engine/text/tokenizers/character_map.h"

#include "engine/base/fail.h"
#include "engine/text/tokenizers/unicode.h"

#include <cstring>
#include <vector>

namespace parlor {
namespace {

[[noreturn]] void refuseMap(std::string_view source) {
    fail("{} is damaged: its tokenizer's map of characters cannot be read.", source);
}

/// The bytes are the size of a double-array trie, the trie, and then replacements that each end in a zero.
class CharacterMap {
public:
    CharacterMap(std::string_view bytes, std::string_view source) {
        std::uint32_t trieBytes = 0;
        if (bytes.size() >= sizeof trieBytes)
            std::memcpy(&trieBytes, bytes.data(), sizeof trieBytes);
        if (trieBytes == 0 || trieBytes % sizeof(Unit) != 0 || trieBytes > bytes.size() - sizeof trieBytes)
            refuseMap(source);
        units_.resize(trieBytes / sizeof(Unit));
        std::memcpy(units_.data(), &bytes[sizeof trieBytes], trieBytes);
        replacements_ = bytes.substr(sizeof trieBytes + trieBytes);
        if (validUtf8Size(replacements_) < replacements_.size())
            refuseMap(source);
    }

    /// The `tokenizers` library tries a short grapheme whole, and otherwise each of its characters.
    std::string operator()(std::string_view text) const {
        constexpr std::size_t longestWhole = 5;
        std::string result;
        while (!text.empty()) {
            std::string_view grapheme = text.substr(0, firstGraphemeSize(text));
            text.remove_prefix(grapheme.size());
            if (const auto whole = grapheme.size() <= longestWhole ? replacementOf(grapheme) : std::nullopt) {
                result += *whole;
                continue;
            }
            while (!grapheme.empty()) {
                const auto character = grapheme.substr(0, std::max<std::size_t>(firstCharacter(grapheme).size, 1));
                result += replacementOf(character).value_or(character);
                grapheme.remove_prefix(character.size());
            }
        }
        return result;
    }

private:
    struct Unit {
        std::uint32_t bits = 0;

        /// The top bit marks a unit that holds a value, which no byte may match.
        std::uint32_t label() const { return bits & 0x8000'00FF; }
        bool endsKey() const { return (bits & 0x100) != 0; }
        std::uint32_t offset() const { return (bits >> 10) << ((bits & 0x200) != 0 ? 8 : 0); }
        std::uint32_t value() const { return bits & 0x7FFF'FFFF; }
    };

    Unit unitAt(std::uint32_t place) const { return place < units_.size() ? units_[place] : Unit(); }

    /// Of the shortest key that starts the text.
    std::optional<std::string_view> replacementOf(std::string_view text) const {
        std::uint32_t children = unitAt(0).offset();
        for (const unsigned char byte : text) {
            const Unit child = unitAt(children ^ byte);
            if (byte == 0 || child.label() != byte)
                break;
            children ^= byte ^ child.offset();
            if (!child.endsKey())
                continue;
            const std::string_view rest =
                std::string_view(replacements_)
                    .substr(std::min<std::size_t>(unitAt(children).value(), replacements_.size()));
            // One that is longer than any in Unicode, or starts within a character, is from a damaged map.
            const std::string_view found = rest.substr(0, 64).substr(0, rest.substr(0, 64).find('\0'));
            return found.substr(0, validUtf8Size(found));
        }
        return std::nullopt;
    }

    std::vector<Unit> units_;
    std::string replacements_;
};

} // namespace

Normalizer mappingCharacters(std::string_view bytes, std::string_view source) {
    return CharacterMap(bytes, source);
}

Normalizer mappingCharactersByBase64(std::string_view letters, std::string_view source) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string bytes;
    std::uint32_t bits = 0;
    int count = 0;
    for (const char letter : letters.substr(0, letters.find('='))) {
        const std::size_t digit = digits.find(letter);
        if (digit == std::string_view::npos)
            refuseMap(source);
        bits = bits << 6 | static_cast<std::uint32_t>(digit);
        count += 6;
        if (count >= 8)
            bytes += static_cast<char>(bits >> (count -= 8));
    }
    return mappingCharacters(bytes, source);
}

} // namespace parlor
