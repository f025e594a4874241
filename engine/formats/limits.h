#pragma once

#include "engine/base/input_checks.h"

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

/// A model's settings, its index of shards, or a safetensors header.
inline constexpr JsonLimits modelJson{.bytes = 64'000'000, .values = 1'000'000};
/// A schema, tools, a call's arguments or a template's variables.
inline constexpr JsonLimits requestJson{.bytes = 16 << 20, .values = 200'000, .nesting = 100, .members = 1000};

} // namespace parlor::limits
