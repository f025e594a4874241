#pragma once

#include "engine/decode/schema/characters.h"

#include <optional>
#include <set>
#include <string>

namespace parlor::schema {

/// Some strings, and the range of their lengths in characters.
struct Strings {
    Grammar::Rule rule;
    double shortest = 0;
    double longest = 0;
};

struct Pattern {
    Strings strings;
    std::set<Grammar::Rule> characters; ///< The rules within it that stand for one character.
};

/// The strings in which an ECMAScript regular expression is found. Throws an Error that says what in it cannot be
/// enforced: a look-around, a back-reference, a word boundary or a Unicode property.
Pattern stringsMatching(Grammar& grammar, std::string_view pattern, Escapes escapes);

/// A pattern that only strings of a `format` match. Empty for a format that is no more than a hint, such as "password".
/// Throws an Error for one of JSON Schema's own that has no pattern here.
std::optional<std::string> patternOfFormat(std::string_view format);

} // namespace parlor::schema
