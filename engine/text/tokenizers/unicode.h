#pragma once

#include <string>
#include <string_view>

namespace parlor {

struct Character {
    char32_t code = 0;
    std::size_t size = 0; ///< In bytes; 0 where the text is empty or not UTF-8.
};

Character firstCharacter(std::string_view text);
Character lastCharacter(std::string_view text);

/// The bytes of the first character with whatever combines with it. At least 1, unless the text is empty.
std::size_t firstGraphemeSize(std::string_view text);

/// How many bytes at the start of the text are whole characters.
std::size_t validUtf8Size(std::string_view text);

bool isWhiteSpace(char32_t code);
bool isWordCharacter(char32_t code);
std::string_view withoutLeadingSpace(std::string_view text);
std::string_view withoutTrailingSpace(std::string_view text);

enum class NormalForm { Nfc, Nfd, Nfkc, Nfkd };
std::string toNormalForm(std::string_view text, NormalForm form);

/// A character at a time, with no regard for its neighbours.
std::string toLowerCase(std::string_view text);

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to);

/// What a SentencePiece vocabulary writes for a space.
inline constexpr std::string_view spaceMark = "▁";

/// Byte-level vocabularies write each byte as a printable character, such as Ġ for a space.
std::string toByteAlphabet(std::string_view bytes);

/// The reverse. A spelling with a character outside that alphabet stands for itself.
std::string fromByteAlphabet(std::string_view spelling);

} // namespace parlor
