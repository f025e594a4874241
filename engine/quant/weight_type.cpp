#include "engine/quant/weight_type.h"

#include "engine/quant/blocks.h"
#include "engine/quant/small_blocks.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace parlor {
namespace {

/// Code i of 32: four bits from `low`, and a fifth from `high` in the types that have it.
template <typename Block>
int smallBlockCode(const Block& block, std::size_t i) {
    int code = (block.low[i % 16] >> (i / 16 * 4)) & 15;
    if constexpr (requires { block.high; })
        code |= ((block.high[i / 8] >> (i % 8)) & 1) << 4;
    return code;
}

void decodeBlock(const BlockQ8_0& block, float* values) {
    const float scale = toFloat(block.scale);
    for (std::size_t i = 0; i < BlockQ8_0::size; ++i)
        values[i] = scale * static_cast<float>(block.codes[i]);
}

template <typename Block>
    requires(Block::size == 32)
void decodeBlock(const Block& block, float* values) {
    const float scale = toFloat(block.scale);
    float offset = scale * (requires { block.high; } ? -16.0F : -8.0F);
    if constexpr (requires { block.offset; })
        offset = toFloat(block.offset);
    for (std::size_t half = 0; half < 32; half += 16)
        for (std::size_t i = 0; i < 16; ++i)
            values[half + i] = scale * static_cast<float>(smallBlockCode(block, half + i)) + offset;
}

template <typename Block>
    requires requires(Block block) { block.minScale; }
void decodeBlock(const Block& block, float* values) {
    const auto& bits = block.groups;
    for (std::size_t g = 0; g < 8; ++g) {
        const int groupScale = g < 4 ? bits[g] & 63 : (bits[g + 4] & 15) | (bits[g - 4] >> 6 << 4);
        const int groupMin = g < 4 ? bits[g + 4] & 63 : (bits[g + 4] >> 4) | (bits[g] >> 6 << 4);
        const float scale = toFloat(block.scale) * static_cast<float>(groupScale);
        const float min = toFloat(block.minScale) * static_cast<float>(groupMin);
        for (std::size_t i = 0; i < 32; ++i) {
            int code = (block.low[g / 2 * 32 + i] >> (g % 2 * 4)) & 15;
            if constexpr (requires { block.high; })
                code |= ((block.high[i] >> g) & 1) << 4;
            values[g * 32 + i] = scale * static_cast<float>(code) - min;
        }
    }
}

void decodeBlock(const BlockQ6_K& block, float* values) {
    for (std::size_t group = 0; group < 16; ++group) {
        const std::size_t half = group / 8;
        const std::size_t run = group / 2 % 4;
        const std::uint8_t* low = block.low + half * 64 + run % 2 * 32 + group % 2 * 16;
        const std::uint8_t* high = block.high + half * 32 + group % 2 * 16;
        const float scale = toFloat(block.scale) * static_cast<float>(block.groupScales[group]);
        for (std::size_t i = 0; i < 16; ++i) {
            const int code = ((low[i] >> (run / 2 * 4)) & 15) | (((high[i] >> (run * 2)) & 3) << 4);
            values[group * 16 + i] = scale * static_cast<float>(code - 32);
        }
    }
}

/// Two bits of code i in a group of 16, in Q2_K and Q3_K.
int twoBits(const std::uint8_t* low, std::size_t group, std::size_t i) {
    return (low[group / 8 * 32 + group % 2 * 16 + i] >> (group / 2 % 4 * 2)) & 3;
}

void decodeBlock(const BlockQ2_K& block, float* values) {
    for (std::size_t group = 0; group < 16; ++group) {
        const float scale = toFloat(block.scale) * static_cast<float>(block.groups[group] & 15);
        const float min = toFloat(block.minScale) * static_cast<float>(block.groups[group] >> 4);
        for (std::size_t i = 0; i < 16; ++i)
            values[group * 16 + i] = scale * static_cast<float>(twoBits(block.low, group, i)) - min;
    }
}

float sixBitScale(Half scale, int low, int high) {
    return toFloat(scale) * static_cast<float>(((low & 15) | (high & 3) << 4) - 32);
}

void decodeBlock(const BlockQ3_K& block, float* values) {
    for (std::size_t group = 0; group < 16; ++group) {
        const float scale = sixBitScale(block.scale, block.groupsLow[group % 8] >> (group / 8 * 4),
                                        block.groupsHigh[group % 4] >> (group / 4 * 2));
        for (std::size_t i = 0; i < 16; ++i) {
            const int third = (block.high[group % 2 * 16 + i] >> (group / 2)) & 1;
            values[group * 16 + i] = scale * static_cast<float>((twoBits(block.low, group, i) | third << 2) - 4);
        }
    }
}

void decodeLevels(const std::uint8_t* low, const std::int8_t* levels, float scale, float* values) {
    for (std::size_t i = 0; i < 16; ++i) {
        values[i] = scale * static_cast<float>(levels[low[i] & 15]);
        values[i + 16] = scale * static_cast<float>(levels[low[i] >> 4]);
    }
}

void decodeBlock(const BlockIQ4_NL& block, float* values) {
    decodeLevels(block.low, nonLinearLevels, toFloat(block.scale), values);
}

void decodeBlock(const BlockIQ4_XS& block, float* values) {
    for (std::size_t group = 0; group < 8; ++group) {
        const float scale = sixBitScale(block.scale, block.groupsLow[group / 2] >> (group % 2 * 4),
                                        block.groupsHigh[group / 4] >> (group % 4 * 2));
        decodeLevels(block.low + group * 16, nonLinearLevels, scale, values + group * 32);
    }
}

void decodeBlock(const BlockMXFP4& block, float* values) {
    decodeLevels(block.low, doubledFp4Levels, std::ldexp(1.0F, block.exponent - 128), values);
}

void decodeBlock(const BlockNVFP4& block, float* values) {
    for (std::size_t group = 0; group < 4; ++group, values += 16) {
        // llama.cpp takes the scale that is not a number for 0, and disregards the sign.
        const std::uint8_t bits = block.groupScales[group];
        const float scale = bits == 127 ? 0 : toFloat(Half{static_cast<std::uint16_t>((bits & 127) << 7)}) * 128;
        for (std::size_t i = 0; i < 16; ++i)
            values[i] = scale * static_cast<float>(doubledFp4Levels[block.low[8 * group + i % 8] >> (i / 8 * 4) & 15]);
    }
}

template <std::size_t Bits, std::size_t Size, typename Number>
void decodeBlock(const BlockAffine<Bits, Size, Number>& block, float* values) {
    const float scale = toFloat(block.scale);
    const float offset = toFloat(block.offset);
    for (std::size_t i = 0; i < Size; ++i)
        values[i] = scale * static_cast<float>(block.low[i * Bits / 8] >> (i * Bits % 8) & ((1 << Bits) - 1)) + offset;
}

template <typename Block>
void decodeBlocks(const std::byte* blocks, std::size_t count, float* values) {
    for (std::size_t i = 0; i < count / Block::size; ++i) {
        Block block;
        std::memcpy(&block, blocks + i * sizeof block, sizeof block);
        decodeBlock(block, values + i * Block::size);
    }
}

template <typename Number>
void decodeNumbers(const std::byte* numbers, std::size_t count, float* values) {
    for (std::size_t i = 0; i < count; ++i) {
        Number number{};
        std::memcpy(&number.bits, numbers + i * sizeof number, sizeof number);
        values[i] = toFloat(number);
    }
}

void decodeF32(const std::byte* numbers, std::size_t count, float* values) {
    std::memcpy(values, numbers, count * sizeof(float));
}

void encodeF32(const float* values, std::size_t count, std::byte* numbers) {
    std::memcpy(numbers, values, count * sizeof(float));
}

void encodeF16(const float* values, std::size_t count, std::byte* numbers) {
    for (std::size_t i = 0; i < count; ++i) {
        const Half half = toHalf(values[i]);
        std::memcpy(numbers + i * sizeof half, &half, sizeof half);
    }
}

/// Cuts rather than rounds: it only writes back numbers that came from BF16.
void encodeBF16(const float* values, std::size_t count, std::byte* numbers) {
    for (std::size_t i = 0; i < count; ++i) {
        const auto upper = static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(values[i]) >> 16);
        std::memcpy(numbers + i * sizeof upper, &upper, sizeof upper);
    }
}

void encodeQ8_0(const float* values, std::size_t count, std::byte* blocks) {
    for (const float* end = values + count; values != end; values += BlockQ8_0::size, blocks += sizeof(BlockQ8_0)) {
        // Magnitudes order as their bits do, and a NaN comes out on top, so that it reaches the scale.
        std::int32_t largest = 0;
        for (std::size_t i = 0; i < BlockQ8_0::size; ++i)
            largest = std::max(largest, std::bit_cast<std::int32_t>(values[i]) & 0x7FFFFFFF);
        const float scale = std::bit_cast<float>(largest) / 127;
        BlockQ8_0 block{.scale = toHalf(scale), .codes = {}};
        if (std::isnormal(scale)) {
            const float inverse = 1 / scale;
            for (std::size_t i = 0; i < BlockQ8_0::size; ++i) {
                // std::round, in a form that vectorises.
                const float scaled = values[i] * inverse;
                block.codes[i] = static_cast<std::int8_t>(scaled + std::copysign(0.49999997F, scaled));
            }
        }
        std::memcpy(blocks, &block, sizeof block);
    }
}

template <typename Block>
constexpr WeightTraits blockTraits(std::string_view name, RowEncoder encode = nullptr) {
    return {name, Block::size, sizeof(Block), decodeBlocks<Block>, encode};
}

constexpr std::array<WeightTraits, weightTypeCount> table{
    WeightTraits{"F32", 1, sizeof(float), decodeF32, encodeF32},
    WeightTraits{"F16", 1, sizeof(Half), decodeNumbers<Half>, encodeF16},
    WeightTraits{"BF16", 1, sizeof(BFloat16), decodeNumbers<BFloat16>, encodeBF16},
    blockTraits<BlockQ8_0>("Q8_0", encodeQ8_0),
    blockTraits<BlockQ4_0>("Q4_0"),
    blockTraits<BlockQ4_1>("Q4_1"),
    blockTraits<BlockQ5_0>("Q5_0"),
    blockTraits<BlockQ5_1>("Q5_1"),
    blockTraits<BlockQ4_K>("Q4_K"),
    blockTraits<BlockQ5_K>("Q5_K"),
    blockTraits<BlockQ6_K>("Q6_K"),
    blockTraits<BlockQ2_K>("Q2_K"),
    blockTraits<BlockQ3_K>("Q3_K"),
    blockTraits<BlockIQ4_NL>("IQ4_NL"),
    blockTraits<BlockIQ4_XS>("IQ4_XS"),
    blockTraits<BlockMXFP4>("MXFP4"),
    blockTraits<BlockNVFP4>("NVFP4"),
    blockTraits<BlockQ1_0>("Q1_0"),
    blockTraits<BlockQ2_0<64>>("Q2_0"),
    blockTraits<BlockQ2_0<128>>("PQ2_0"),
    blockTraits<BlockTQ1_0>("TQ1_0"),
    blockTraits<BlockTQ2_0>("TQ2_0"),
    blockTraits<BlockIQ1_S>("IQ1_S"),
    blockTraits<BlockIQ1_M>("IQ1_M"),
    blockTraits<BlockIQ2_XXS>("IQ2_XXS"),
    blockTraits<BlockIQ2_XS>("IQ2_XS"),
    blockTraits<BlockIQ2_S>("IQ2_S"),
    blockTraits<BlockIQ3_XXS>("IQ3_XXS"),
    blockTraits<BlockIQ3_S>("IQ3_S"),
    blockTraits<BlockA4_32>("A4_32"),
    blockTraits<BlockA4_64_F16>("A4_64_F16"),
    blockTraits<BlockA4_64_BF16>("A4_64_BF16"),
    blockTraits<BlockA4_128>("A4_128"),
    blockTraits<BlockA8_64>("A8_64"),

};

} // namespace

const WeightTraits& traits(WeightType type) {
    return table[static_cast<std::size_t>(type)];
}

std::optional<WeightType> weightTypeNamed(std::string_view name) {
    const auto* found = std::ranges::find(table, name, &WeightTraits::name);
    return found == table.end() ? std::nullopt : std::optional(static_cast<WeightType>(found - table.begin()));
}

bool isQuantized(WeightType type) {
    return traits(type).blockSize > 1;
}

std::size_t rowBytes(WeightType type, std::size_t weights) {
    return weights / traits(type).blockSize * traits(type).blockBytes;
}

} // namespace parlor
