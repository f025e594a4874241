#include "engine/quant/small_blocks.h"

#include "engine/quant/codebooks.h"

#include <bit>
#include <cstring>

namespace parlor {
namespace {

/// Number `index` of those that have `bits` bits each, from the lowest of the first byte on.
unsigned fieldAt(const std::uint8_t* bytes, std::size_t bits, std::size_t index) {
    return bytes[index * bits / 8] >> (index * bits % 8) & ((1U << bits) - 1);
}

std::uint32_t wordAt(const std::uint8_t* bytes) {
    std::uint32_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
}

float ternary(Half scale, unsigned code) {
    return toFloat(scale) * (static_cast<float>(code) - 1);
}

template <std::size_t Size>
void decodePairsOfBits(const BlockQ2_0<Size>& block, float* values) {
    for (std::size_t i = 0; i < Size; ++i)
        values[i] = ternary(block.scale, fieldAt(block.low, 2, i));
}

float oddMultiple(Half scale, unsigned groupScale) {
    return toFloat(scale) * static_cast<float>(2 * groupScale + 1);
}

unsigned withEighthSign(unsigned seven) {
    return (seven & 127) | (std::popcount(seven & 127) & 1) << 7;
}

void decodeEntry(const Codebook& book, std::size_t index, unsigned signs, float scale, float* values) {
    for (std::size_t i = 0; i < book.width; ++i)
        values[i] = ((signs >> i & 1) != 0 ? -scale : scale) * static_cast<float>(book.levelAt(index, i));
}

void decodeShiftedEntry(std::size_t index, bool isLowered, float scale, float* values) {
    for (std::size_t i = 0; i < bookOfIQ1.width; ++i)
        values[i] = scale * (static_cast<float>(bookOfIQ1.levelAt(index, i)) + (isLowered ? -0.125F : 0.125F));
}

} // namespace

void decodeBlock(const BlockQ1_0& block, float* values) {
    for (std::size_t i = 0; i < BlockQ1_0::size; ++i)
        values[i] = ternary(block.scale, 2 * fieldAt(block.low, 1, i));
}

void decodeBlock(const BlockQ2_0<64>& block, float* values) {
    decodePairsOfBits(block, values);
}

void decodeBlock(const BlockQ2_0<128>& block, float* values) {
    decodePairsOfBits(block, values);
}

void decodeBlock(const BlockTQ2_0& block, float* values) {
    for (std::size_t run = 0; run < 8; ++run)
        for (std::size_t i = 0; i < 32; ++i)
            values[32 * run + i] = ternary(block.scale, block.low[run / 4 * 32 + i] >> (run % 4 * 2) & 3);
}

void decodeBlock(const BlockTQ1_0& block, float* values) {
    const auto decodeStretch = [&](std::size_t first, std::size_t bytes, std::size_t digits) {
        for (std::size_t i = 0; i < bytes; ++i) {
            unsigned fraction = block.fractions[first + i];
            for (std::size_t digit = 0; digit < digits; ++digit, fraction = fraction * 3 % 256)
                values[5 * first + digit * bytes + i] = ternary(block.scale, fraction * 3 / 256);
        }
    };
    decodeStretch(0, 32, 5);
    decodeStretch(32, 16, 5);
    decodeStretch(48, 4, 4);
}

void decodeBlock(const BlockIQ2_XXS& block, float* values) {
    for (std::size_t eight = 0; eight < 32; ++eight) {
        const std::uint8_t* run = block.runs + eight / 4 * 8;
        const std::uint32_t signsAndScale = wordAt(run + 4);
        decodeEntry(bookOfIQ2_XXS, run[eight % 4], withEighthSign(signsAndScale >> (eight % 4 * 7)),
                    oddMultiple(block.scale, signsAndScale >> 28) / 8, values + 8 * eight);
    }
}

void decodeBlock(const BlockIQ2_XS& block, float* values) {
    for (std::size_t eight = 0; eight < 32; ++eight)
        decodeEntry(bookOfIQ2_XS, block.eights[eight] & 511, withEighthSign(block.eights[eight] >> 9),
                    oddMultiple(block.scale, fieldAt(block.groupScales, 4, eight / 2)) / 8, values + 8 * eight);
}

void decodeBlock(const BlockIQ2_S& block, float* values) {
    for (std::size_t eight = 0; eight < 32; ++eight)
        decodeEntry(bookOfIQ2_S, block.indices[eight] | fieldAt(block.high, 2, eight) << 8, block.signs[eight],
                    oddMultiple(block.scale, fieldAt(block.groupScales, 4, eight / 2)) / 8, values + 8 * eight);
}

void decodeBlock(const BlockIQ3_XXS& block, float* values) {
    for (std::size_t four = 0; four < 64; ++four) {
        const std::uint32_t signsAndScale = wordAt(block.signsAndScales + four / 8 * 4);
        decodeEntry(bookOfIQ3_XXS, block.indices[four],
                    withEighthSign(signsAndScale >> (four / 2 % 4 * 7)) >> (four % 2 * 4),
                    oddMultiple(block.scale, signsAndScale >> 28) / 4, values + 4 * four);
    }
}

void decodeBlock(const BlockIQ3_S& block, float* values) {
    for (std::size_t four = 0; four < 64; ++four)
        decodeEntry(bookOfIQ3_S, block.indices[four] | fieldAt(block.high, 1, four) << 8, fieldAt(block.signs, 4, four),
                    oddMultiple(block.scale, fieldAt(block.groupScales, 4, four / 8)), values + 4 * four);
}

void decodeBlock(const BlockIQ1_S& block, float* values) {
    for (std::size_t eight = 0; eight < 32; ++eight) {
        const unsigned run = block.runs[eight / 4];
        decodeShiftedEntry(block.indices[eight] | (run >> (eight % 4 * 3) & 7) << 8, run >> 15 != 0,
                           oddMultiple(block.scale, run >> 12 & 7), values + 8 * eight);
    }
}

void decodeBlock(const BlockIQ1_M& block, float* values) {
    Half scale{};
    for (std::size_t quarter = 0; quarter < 4; ++quarter)
        scale.bits |= block.scales[quarter] >> 12 << (4 * quarter);
    for (std::size_t eight = 0; eight < 32; ++eight) {
        const unsigned high = fieldAt(block.high, 4, eight);
        decodeShiftedEntry(block.indices[eight] | (high & 7) << 8, high >> 3 != 0,
                           oddMultiple(scale, block.scales[eight / 8] >> (eight / 2 % 4 * 3) & 7), values + 8 * eight);
    }
}

} // namespace parlor
