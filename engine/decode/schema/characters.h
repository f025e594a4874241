#pragma once

#include "engine/decode/grammar.h"

namespace parlor::schema {

/// Code points, as ranges that include both ends.
using Characters = std::vector<std::pair<char32_t, char32_t>>;

inline constexpr char32_t lastCodePoint = 0x10FFFF;

Characters allBut(Characters characters);

/// How a string's characters are written.
enum class Escapes {
    Json,
    None,
    NoneBeforeTag, ///< With no "<" either, which could start the tag that ends the string.
};

/// One of the characters, as well-formed UTF-8.
Grammar::Rule characterRule(Grammar& grammar, const Characters& characters, Escapes escapes);

/// Any character. In JSON, that is with every escape that stands for a whole one.
Grammar::Rule anyCharacterRule(Grammar& grammar, Escapes escapes);

} // namespace parlor::schema
