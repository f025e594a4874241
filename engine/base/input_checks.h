#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

/// Checks on input from outside, which the engine and the programs word alike.
namespace parlor {

namespace limits {

/// Throws an Error that says `subject` has more than `most` `things`.
[[noreturn]] void refuse(std::string_view subject, std::uint64_t most, std::string_view things);

inline void check(std::string_view subject, std::uint64_t amount, std::uint64_t most, std::string_view things) {
    if (amount > most)
        refuse(subject, most, things);
}

} // namespace limits

/// What a JSON text may hold. It is measured before it is parsed, because a parsed value takes many times the memory of
/// its text, and is copied, compared and printed by recursion.
struct JsonLimits {
    std::size_t bytes;
    std::size_t values;
    std::size_t nesting = 64;
    /// Of one object. Where their order is kept, parsing takes time with the square of this.
    std::size_t members = SIZE_MAX;
    /// Of one string, or of what lies between two. The parser's errors quote that much, at up to eight times the size.
    std::size_t stretchBytes = 4 << 20;
};

/// What a text has too much of, such as "has more than 5 values."; empty if nothing.
std::string excessIn(std::string_view text, const JsonLimits& limits);

/// Throws an Error that says what `subject` has too much of.
void checkJson(std::string_view subject, std::string_view text, const JsonLimits& limits);

/// Throws an Error that gives the parser's reason, without its code.
[[noreturn]] void refuseJson(std::string_view subject, const std::exception& parserError);

/// A JSON text with `\ufffd` in place of each escaped surrogate that lacks its other half. JavaScript and Python write
/// those for a string that was cut within an emoji. They are valid JSON, but UTF-8 cannot hold them, and the parser
/// refuses the whole text.
std::string withoutLoneSurrogates(std::string_view json);

} // namespace parlor
