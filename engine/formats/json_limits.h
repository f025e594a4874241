#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace parlor {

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

/// A model's settings, its index of shards, or a safetensors header.
inline constexpr JsonLimits modelJson{.bytes = 64'000'000, .values = 1'000'000};
/// A schema, tools, a call's arguments or a template's variables.
inline constexpr JsonLimits requestJson{.bytes = 16 << 20, .values = 200'000, .nesting = 100, .members = 1000};

/// What a text has too much of, such as "has more than 5 values."; empty if nothing.
std::string excessIn(std::string_view text, const JsonLimits& limits);

/// Throws an Error that says what `subject` has too much of.
void checkJson(std::string_view subject, std::string_view text, const JsonLimits& limits);

/// Throws an Error that gives the parser's reason, without its code.
[[noreturn]] void refuseJson(std::string_view subject, const std::exception& parserError);

} // namespace parlor
