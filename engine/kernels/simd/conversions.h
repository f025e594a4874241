#pragma once

#include "engine/kernels/simd/short_numbers.h"
#include "engine/quant/blocks.h"

/// Floats into the forms that products and the cache take.
namespace parlor::simd {

struct TwoSums {
    std::int32_t first;
    std::int32_t second;
};

/// Takes first + (second << 16) apart.
PARLOR_INLINE TwoSums unzip(std::int32_t both) {
    const auto first = static_cast<std::int16_t>(both);
    return {first, (both - first) >> 16};
}

template <typename V>
PARLOR_INLINE void quantizeBlock(const std::byte* floats, InputBlock& block) {
    using Ints = typename V::Ints;
    using Floats = typename V::Floats;
    constexpr std::size_t vectors = InputBlock::size / V::lanes;

    // Magnitudes order as their bits do, and a NaN comes out on top, so that it reaches the scale and the result.
    Ints magnitudes{};
    PARLOR_UNROLL
    for (std::size_t i = 0; i < vectors; ++i)
        magnitudes = larger(magnitudes, load<Ints>(floats + i * sizeof(Ints)) & 0x7FFFFFFF);
    const float largest = __builtin_bit_cast(float, V::largest(magnitudes));
    const float inverse = largest > 1e-30F ? 127 / largest : 0;

    // One sum across the lanes serves both halves: the second half's codes go in the upper 16 bits.
    Ints sums{};
    PARLOR_UNROLL
    for (std::size_t i = 0; i < vectors; ++i) {
        const Ints codes = V::round(load<Floats>(floats + i * sizeof(Floats)) * inverse);
        V::storeBytes(block.codes + i * V::lanes, codes);
        sums -= i < vectors / 2 ? codes : codes << 16;
    }
    const auto [first, second] = unzip(V::sum(sums));
    block.scale = largest * (1.0F / 127);
    block.total = -block.scale * static_cast<float>(first + second);
    block.firstHalfTotal = -block.scale * static_cast<float>(first);
    if constexpr (V::sumsInShorts) {
        const auto [firstLow, secondLow] = unzip(V::sum(sums & Ints{-1, -1, 0, 0, -1, -1, 0, 0}));
        const auto inTwo = [](std::int32_t sum, std::int32_t low) { return (low & 0xFFFF) | (sum - low) << 16; };
        block.negatedHalves[0] = inTwo(first, firstLow);
        block.negatedHalves[1] = inTwo(second, secondLow);
        block.negatedSum = inTwo(first + second, firstLow + secondLow);
    } else {
        block.negatedHalves[0] = first;
        block.negatedHalves[1] = second;
        block.negatedSum = first + second;
    }
}

/// Rounds to nearest, ties to even. Rounding could carry a NaN over to zero.
template <typename V>
PARLOR_INLINE void storeBFloat16(std::byte* to, typename V::Words bits) {
    const auto isNan = __builtin_bit_cast(typename V::Ints, bits & 0x7FFFFFFFU) > 0x7F800000;
    V::storeShorts(to, (isNan ? bits | 0x400000U : bits + 0x7FFFU + ((bits >> 16) & 1U)) >> 16);
}

template <typename V>
void convert(const Inputs& floats, std::size_t count, InputForm form, const TokenRows<std::byte>& converted) {
    if (form == InputForm::Shorts) {
        convertToShorts<V>(floats, count, converted);
        return;
    }
    for (std::size_t token = 0; token < floats.tokens; ++token) {
        const std::byte* from = floats.data + token * floats.stride;
        std::byte* to = converted.data + token * converted.stride;
        if (form == InputForm::Blocks) {
            for (std::size_t i = 0; i < count / InputBlock::size; ++i)
                quantizeBlock<V>(from + i * InputBlock::size * sizeof(float), reinterpret_cast<InputBlock*>(to)[i]);
        } else if (form == InputForm::BFloat16) {
            for (std::size_t i = 0; i < count; i += V::lanes)
                storeBFloat16<V>(to + 2 * i, load<typename V::Words>(from + 4 * i));
        } else {
            std::memcpy(to, from, count * sizeof(float));
        }
    }
}

template <typename V>
void encodeHalves(const float* values, std::size_t count, std::byte* halves) {
    std::size_t i = 0;
    for (; i + V::lanes <= count; i += V::lanes)
        V::storeHalves(halves + 2 * i, load<typename V::Floats>(values + i));
    traits(WeightType::F16).encode(values + i, count - i, halves + 2 * i);
}

/// Q8_0 blocks into halves.
template <typename V>
void widenBlocks(const std::byte* blocks, std::size_t count, std::byte* halves) {
    for (std::size_t i = 0; i < count; i += BlockQ8_0::size, blocks += sizeof(BlockQ8_0)) {
        prefetch<cacheLine>(blocks + Matrix::farAhead);
        // The scale is the first lane, and the others are not used.
        const float scale = V::loadHalves(blocks)[0];
        PARLOR_UNROLL
        for (std::size_t lane = 0; lane < BlockQ8_0::size; lane += V::lanes) {
            const auto raised = toFloats<V>(V::loadBytes(blocks + offsetof(BlockQ8_0, codes) + lane) ^ 128U);
            V::storeHalves(halves + 2 * (i + lane), raised * scale - 128 * scale);
        }
    }
}

} // namespace parlor::simd
