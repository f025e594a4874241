#pragma once

#include <cstdint>
#include <string_view>

/// What a model's files may hold. docs/reference/limits.md states each of these.
namespace parlor::limits {

inline constexpr std::size_t headerBytes = 64'000'000; ///< Of all of a model's weight files together.
inline constexpr std::size_t parts = 2048;             ///< Some are published with a part for each tensor.
inline constexpr std::size_t tensors = 300'000;
inline constexpr std::size_t nameBytes = 1000;
inline constexpr std::uint64_t tensorElements = 1ULL << 40; ///< Keeps every size far from overflow.
inline constexpr std::size_t tokens = 1 << 22;
inline constexpr std::size_t addedTokens = 100'000;
inline constexpr std::size_t headWidth = 4096;
/// The numbers that one token has at any point of a layer. A batch takes hundreds of times that.
inline constexpr std::size_t activations = 1 << 19;
inline constexpr std::size_t templateBytes = 2'000'000;

/// Throws an Error that says `subject` has more than `most` `things`.
[[noreturn]] void refuse(std::string_view subject, std::uint64_t most, std::string_view things);

inline void check(std::string_view subject, std::uint64_t amount, std::uint64_t most, std::string_view things) {
    if (amount > most)
        refuse(subject, most, things);
}

} // namespace parlor::limits
