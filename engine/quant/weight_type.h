#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace parlor {

enum class WeightType {
    F32,
    F16,
    BF16,
    Q8_0,
    Q4_0,
    Q4_1,
    Q5_0,
    Q5_1,
    Q4_K,
    Q5_K,
    Q6_K,
    Q2_K,
    Q3_K,
    IQ4_NL,
    IQ4_XS,
    MXFP4,
    NVFP4,
    Q1_0,
    Q2_0,
    PQ2_0,
    TQ1_0,
    TQ2_0,
    IQ1_S,
    IQ1_M,
    IQ2_XXS,
    IQ2_XS,
    IQ2_S,
    IQ3_XXS,
    IQ3_S,
    // These are in no file; see blocks.h.
    A4_32,
    A4_64_F16,
    A4_64_BF16,
    A4_128,
    A8_64,
};
inline constexpr std::size_t weightTypeCount = static_cast<std::size_t>(WeightType::A8_64) + 1;

/// `count` is a whole number of blocks. The blocks may start at any byte.
using Decoder = void (*)(const std::byte* blocks, std::size_t count, float* values);
using RowEncoder = void (*)(const float* values, std::size_t count, std::byte* blocks);

struct WeightTraits {
    std::string_view name;
    std::size_t blockSize; ///< Weights in a block.
    std::size_t blockBytes;
    Decoder decode;
    RowEncoder encode = nullptr; ///< Only for the types that Parlor writes.
};

const WeightTraits& traits(WeightType type);
std::optional<WeightType> weightTypeNamed(std::string_view name);
bool isQuantized(WeightType type);
std::size_t rowBytes(WeightType type, std::size_t weights);

} // namespace parlor
