#pragma once

#include "engine/quant/half.h"

#include <cstddef>
#include <cstdint>

/// GGUF's blocks of under four bits a weight that are not K-quants, byte for byte. A run is 32 weights.
namespace parlor {

/// weight = ±scale, by a bit each.
struct BlockQ1_0 {
    static constexpr std::size_t size = 128;
    Half scale;
    std::uint8_t low[16];
};

/// weight = scale × (code − 1), with four neighbours in a byte. Q2_0 has 64 weights, and Prism's PQ2_0 128.
template <std::size_t Size>
struct BlockQ2_0 {
    static constexpr std::size_t size = Size;
    Half scale;
    std::uint8_t low[Size / 4];
};

/// weight = scale × (code − 1), with `low` as in Q2_K.
struct BlockTQ2_0 {
    static constexpr std::size_t size = 256;
    std::uint8_t low[64];
    Half scale;
};

/// weight = scale × (digit − 1). A byte is a fraction of 256, whose leading digits in base 3 count. There are three
/// stretches: 32 bytes of five digits, 16 of five, and 4 of four. Each gives all its first digits, then its second
/// ones.
struct BlockTQ1_0 {
    static constexpr std::size_t size = 256;
    std::uint8_t fractions[52];
    Half scale;
};

// In the IQ2 and IQ3 types, weight = ± scale × (2 × group's scale + 1) × level, over 8 for IQ2 and 4 for IQ3_XXS. The
// levels are a code book's. Where eight weights have seven signs, the eighth makes the number of minuses even.

/// For each run: four indices of a byte, and then a word with four times seven signs below the run's scale.
struct BlockIQ2_XXS {
    static constexpr std::size_t size = 256;
    Half scale;
    std::uint8_t runs[64];
};

/// Each eight weights have an index of nine bits below seven signs. A nibble scales each sixteen.
struct BlockIQ2_XS {
    static constexpr std::size_t size = 256;
    Half scale;
    std::uint16_t eights[32];
    std::uint8_t groupScales[8];
};

/// Each index has two more bits in its run's byte of `high`. A nibble scales each sixteen weights.
struct BlockIQ2_S {
    static constexpr std::size_t size = 256;
    Half scale;
    std::uint8_t indices[32];
    std::uint8_t signs[32];
    std::uint8_t high[8];
    std::uint8_t groupScales[8];
};

/// Each run has a word of signs and a scale, as in IQ2_XXS.
struct BlockIQ3_XXS {
    static constexpr std::size_t size = 256;
    Half scale;
    std::uint8_t indices[64];
    std::uint8_t signsAndScales[32];
};

/// Each index has one more bit in its run's byte of `high`. A nibble scales each run.
struct BlockIQ3_S {
    static constexpr std::size_t size = 256;
    Half scale;
    std::uint8_t indices[64];
    std::uint8_t high[8];
    std::uint8_t signs[32];
    std::uint8_t groupScales[4];
};

// In the IQ1 types, weight = scale × (2 × group's scale + 1) × (level ± 1/8).

/// Each run has three more bits of each of its indices, then three of its scale, and then the sign of its 1/8.
struct BlockIQ1_S {
    static constexpr std::size_t size = 256;
    Half scale;
    std::uint8_t indices[32];
    std::uint16_t runs[8];
};

/// Each index has a nibble of `high`: three more bits, and the sign of its 1/8. Each of `scales` has three bits for
/// each of four groups of sixteen, below a quarter of the block's scale, which is a half.
struct BlockIQ1_M {
    static constexpr std::size_t size = 256;
    std::uint8_t indices[32];
    std::uint8_t high[16];
    std::uint16_t scales[4];
};

void decodeBlock(const BlockQ1_0& block, float* values);
void decodeBlock(const BlockQ2_0<64>& block, float* values);
void decodeBlock(const BlockQ2_0<128>& block, float* values);
void decodeBlock(const BlockTQ2_0& block, float* values);
void decodeBlock(const BlockTQ1_0& block, float* values);
void decodeBlock(const BlockIQ2_XXS& block, float* values);
void decodeBlock(const BlockIQ2_XS& block, float* values);
void decodeBlock(const BlockIQ2_S& block, float* values);
void decodeBlock(const BlockIQ3_XXS& block, float* values);
void decodeBlock(const BlockIQ3_S& block, float* values);
void decodeBlock(const BlockIQ1_S& block, float* values);
void decodeBlock(const BlockIQ1_M& block, float* values);

} // namespace parlor
