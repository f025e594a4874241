#pragma once

#include "engine/kernels/simd/planes.h"
#include "engine/quant/blocks.h"

#include <type_traits>

/// How to read each quantised type's fields, for as many rows at once as a vector has lanes. Packing reads the codes,
/// once; products read the scales and offsets, which packing leaves as they are.
///
/// Every type is seen the same way: weight = scale × (code − zero) + offset, with unsigned codes. A group of 16 or 32
/// weights shares a scale and an offset.
namespace parlor::simd {

struct CodeFormat {
    int bits; ///< Every code is below 2^bits.
    int zero; ///< 0 or a power of two.
    std::size_t groupSize;
    bool hasOffset;
};

template <typename Block>
consteval std::size_t endOfCodes() {
    if constexpr (std::is_same_v<Block, BlockQ6_K>)
        return offsetof(Block, high) + sizeof(Block::high);
    else if constexpr (requires { Block::low; })
        return offsetof(Block, low) + sizeof(Block::low);
    else
        return sizeof(Block);
}

template <typename Block>
consteval bool endsInScale() {
    if constexpr (requires { Block::scale; })
        return offsetof(Block, scale) != 0;
    else
        return false;
}

/// One side of a panel's block, in which each word, and the one shorter field that some types have, lies beside that of
/// the other rows. With no `StoredBits`, the codes get no planes, and the fields stay interleaved.
template <typename V, typename BlockType, std::size_t StoredBits>
struct InterleavedBlock {
    using Block = BlockType;
    using Words = typename V::Words;
    using Floats = typename V::Floats;
    static constexpr std::size_t storedBits = StoredBits;
    static constexpr std::size_t runs = Block::size / InputBlock::size;
    static constexpr std::size_t bytes = sizeof(Block) * panelRows<V>;
    static constexpr std::size_t runBytes = InputBlock::size * StoredBits / 8 * panelRows<V>;
    static constexpr std::size_t scalesBytes = bytes - runs * runBytes;

    /// Whether each size of short batch has a kernel of its own. Those are most of the kernels' code, and of the time
    /// to compile them.
    static constexpr bool hasShortBatchKernels = true;

    /// What does not fill a word is the scale, which is first or last.
    static constexpr std::size_t oddBytes = sizeof(Block) % 4;
    static constexpr std::size_t firstWord = endsInScale<Block>() ? 0 : oddBytes;

    const std::byte* data;
    std::size_t firstRow;

    /// What a panel takes for so many columns.
    PARLOR_INLINE static std::size_t bytesOf(std::size_t columns) { return columns / Block::size * bytes; }

    /// Where the field at a block's byte `offset` starts. What follows the codes in the file comes first.
    PARLOR_INLINE static std::size_t placeOf(std::size_t offset) {
        constexpr std::size_t end = endOfCodes<Block>();
        return (offset < end ? offset + sizeof(Block) - end : offset - end) * panelRows<V>;
    }

    PARLOR_INLINE Words word(std::size_t offset) const { return load<Words>(data + placeOf(offset) + 4 * firstRow); }

    PARLOR_INLINE Words bits(std::size_t offset, std::size_t from, std::size_t count, std::size_t to = 0) const {
        return bitsOfBytes(word(offset), from, count, to);
    }

    /// The half at `offset`, which has a word of its own or shares one.
    PARLOR_INLINE Floats half(std::size_t offset) const {
        if constexpr (sizeof(Block) % 4 == 2)
            return V::loadHalves(data + placeOf(offset) + 2 * firstRow);
        else
            return V::lowHalves(word(offset / 4 * 4) >> (offset % 4 * 8));
    }

    /// The bytes of every row from `offset` to the end of their word, in the lowest bits of its lane.
    PARLOR_INLINE Words bytesFrom(std::size_t offset) const {
        const std::size_t within = (offset - firstWord) % 4;
        return word(offset - within) >> (within * 8);
    }

    PARLOR_INLINE Words byte(std::size_t offset) const { return bytesFrom(offset) & 255U; }

    /// The codes that stored bits stand for.
    PARLOR_INLINE static Words levels(Words stored) { return stored; }
};

template <typename V>
struct LayoutQ8_0 : InterleavedBlock<V, BlockQ8_0, 8> {
    static constexpr CodeFormat format{.bits = 8, .zero = 128, .groupSize = 32, .hasOffset = false};

    PARLOR_INLINE auto fileCodes(std::size_t /*run*/, std::size_t step) const {
        return this->word(offsetof(BlockQ8_0, codes) + 4 * step) ^ 0x80808080U;
    }
    PARLOR_INLINE auto scale(std::size_t /*group*/) const { return this->half(offsetof(BlockQ8_0, scale)); }
};

template <typename Block>
inline constexpr int fourOrFive = requires { Block::high; } ? 5 : 4;

/// Q4_0, Q4_1, Q5_0 and Q5_1.
template <typename V, typename Block>
struct LayoutOfNibbles : InterleavedBlock<V, Block, fourOrFive<Block>> {
    static constexpr bool hasOffset = requires(Block block) { block.offset; };
    static constexpr CodeFormat format{fourOrFive<Block>, hasOffset ? 0 : 1 << (fourOrFive<Block> - 1), 32, hasOffset};

    PARLOR_INLINE auto fileCodes(std::size_t /*run*/, std::size_t step) const {
        auto codes = this->bits(offsetof(Block, low) + step % 4 * 4, step / 4 * 4, 4);
        if constexpr (format.bits == 5)
            codes |= spreadFourBits(this->word(offsetof(Block, high)) >> (4 * step)) << 4;
        return codes;
    }
    PARLOR_INLINE auto scale(std::size_t /*group*/) const { return this->half(offsetof(Block, scale)); }
    PARLOR_INLINE auto offset(std::size_t /*group*/) const { return this->half(offsetof(Block, offset)); }
};

/// Q4_K and Q5_K.
template <typename V, typename Block>
struct LayoutWithMins : InterleavedBlock<V, Block, fourOrFive<Block>> {
    static constexpr CodeFormat format{.bits = fourOrFive<Block>, .zero = 0, .groupSize = 32, .hasOffset = true};

    PARLOR_INLINE auto fileCodes(std::size_t run, std::size_t step) const {
        auto codes = this->bits(offsetof(Block, low) + run / 2 * 32 + 4 * step, run % 2 * 4, 4);
        if constexpr (format.bits == 5)
            codes |= this->bits(offsetof(Block, high) + 4 * step, run, 1, 4);
        return codes;
    }
    PARLOR_INLINE auto scale(std::size_t group) const { return this->half(offsetof(Block, scale)) * sixBits(group, 0); }
    PARLOR_INLINE auto offset(std::size_t group) const {
        return -this->half(offsetof(Block, minScale)) * sixBits(group, 4);
    }

    /// A group's scale (`which` is 0) or min (4).
    PARLOR_INLINE auto sixBits(std::size_t group, std::size_t which) const {
        constexpr std::size_t start = offsetof(Block, groups);
        const auto four = group < 4 ? this->bits(start + which, 0, 6)
                                    : this->bits(start + 8, which, 4) | this->bits(start + which, 6, 2, 4);
        return toFloats<V>((four >> (group % 4 * 8)) & 255U);
    }
};

template <typename V>
struct LayoutQ6_K : InterleavedBlock<V, BlockQ6_K, 6> {
    static constexpr CodeFormat format{.bits = 6, .zero = 32, .groupSize = 16, .hasOffset = false};

    PARLOR_INLINE auto fileCodes(std::size_t run, std::size_t step) const {
        const std::size_t low = offsetof(BlockQ6_K, low) + run / 4 * 64 + run % 2 * 32 + 4 * step;
        const std::size_t high = offsetof(BlockQ6_K, high) + run / 4 * 32 + 4 * step;
        return this->bits(low, run / 2 % 2 * 4, 4) | this->bits(high, run % 4 * 2, 2, 4);
    }
    PARLOR_INLINE auto scale(std::size_t group) const {
        const auto onTop = this->word(offsetof(BlockQ6_K, groupScales) + group / 4 * 4) << (24 - group % 4 * 8);
        return this->half(offsetof(BlockQ6_K, scale)) * toFloats<V>(__builtin_bit_cast(typename V::Ints, onTop) >> 24);
    }
};

template <typename V>
struct LayoutQ2_K : InterleavedBlock<V, BlockQ2_K, 2> {
    static constexpr CodeFormat format{.bits = 2, .zero = 0, .groupSize = 16, .hasOffset = true};

    PARLOR_INLINE auto fileCodes(std::size_t run, std::size_t step) const {
        return this->bits(offsetof(BlockQ2_K, low) + run / 4 * 32 + 4 * step, run % 4 * 2, 2);
    }
    PARLOR_INLINE auto scale(std::size_t group) const {
        return this->half(offsetof(BlockQ2_K, scale)) *
               toFloats<V>(this->byte(offsetof(BlockQ2_K, groups) + group) & 15U);
    }
    PARLOR_INLINE auto offset(std::size_t group) const {
        return -this->half(offsetof(BlockQ2_K, minScale)) *
               toFloats<V>(this->byte(offsetof(BlockQ2_K, groups) + group) >> 4);
    }
};

template <typename V>
struct LayoutQ3_K : InterleavedBlock<V, BlockQ3_K, 3> {
    static constexpr CodeFormat format{.bits = 3, .zero = 4, .groupSize = 16, .hasOffset = false};

    PARLOR_INLINE auto fileCodes(std::size_t run, std::size_t step) const {
        return this->bits(offsetof(BlockQ3_K, low) + run / 4 * 32 + 4 * step, run % 4 * 2, 2) |
               this->bits(offsetof(BlockQ3_K, high) + 4 * step, run, 1, 2);
    }
    PARLOR_INLINE auto scale(std::size_t group) const {
        const auto low = (this->byte(offsetof(BlockQ3_K, groupsLow) + group % 8) >> (group / 8 * 4)) & 15U;
        const auto high = (this->byte(offsetof(BlockQ3_K, groupsHigh) + group % 4) >> (group / 4 * 2)) & 3U;
        return this->half(offsetof(BlockQ3_K, scale)) * toFloats<V>((low | high << 4) - 32U);
    }
};

/// The types whose four bits pick one of sixteen `Levels`, raised here to be unsigned.
template <typename V, typename Block, const std::int8_t (&Levels)[16], int Bits, std::size_t GroupSize = 32>
struct LayoutOfLevels : InterleavedBlock<V, Block, 4> {
    static constexpr CodeFormat format{
        .bits = Bits, .zero = 1 << (Bits - 1), .groupSize = GroupSize, .hasOffset = false};

    PARLOR_INLINE auto fileCodes(std::size_t run, std::size_t step) const {
        // A group's bytes hold its first half, and its second in their upper bits.
        constexpr std::size_t words = GroupSize / 8;
        const std::size_t word = step / (2 * words) * words + step % words;
        return this->bits(offsetof(Block, low) + run * 16 + 4 * word, step / words % 2 * 4, 4);
    }
    PARLOR_INLINE static auto levels(typename V::Words indices) {
        return V::lookUp(load<SixteenBytes>(Levels) + static_cast<std::uint8_t>(format.zero), indices);
    }
};

template <typename V>
struct LayoutIQ4_NL : LayoutOfLevels<V, BlockIQ4_NL, nonLinearLevels, 8> {
    PARLOR_INLINE auto scale(std::size_t /*group*/) const { return this->half(offsetof(BlockIQ4_NL, scale)); }
};

template <typename V>
struct LayoutIQ4_XS : LayoutOfLevels<V, BlockIQ4_XS, nonLinearLevels, 8> {
    PARLOR_INLINE auto scale(std::size_t group) const {
        const auto low = (this->word(offsetof(BlockIQ4_XS, groupsLow)) >> (4 * group)) & 15U;
        const auto high = (this->byte(offsetof(BlockIQ4_XS, groupsHigh) + group / 4) >> (group % 4 * 2)) & 3U;
        return this->half(offsetof(BlockIQ4_XS, scale)) * toFloats<V>((low | high << 4) - 32U);
    }
};

template <typename V>
struct LayoutMXFP4 : LayoutOfLevels<V, BlockMXFP4, doubledFp4Levels, 5> {
    PARLOR_INLINE auto scale(std::size_t /*group*/) const {
        // 2^(exponent − 128), and 0 where that would be subnormal.
        const auto exponents = V::loadBytes(this->data + this->firstRow);
        return __builtin_bit_cast(typename V::Floats, (larger(exponents, broadcast<typename V::Words>(1U)) - 1U) << 23);
    }
};

template <typename V>
struct LayoutNVFP4 : LayoutOfLevels<V, BlockNVFP4, doubledFp4Levels, 5, 16> {
    PARLOR_INLINE auto scale(std::size_t group) const {
        const auto stored = this->byte(offsetof(BlockNVFP4, groupScales) + group);
        return V::lowHalves((stored == 127U ? typename V::Words{} : stored & 127U) << 7) * 128;
    }
};

template <typename V, typename Block>
struct LayoutAffine : InterleavedBlock<V, Block, Block::bits> {
    static constexpr CodeFormat format{.bits = Block::bits, .zero = 0, .groupSize = 32, .hasOffset = true};

    PARLOR_INLINE auto fileCodes(std::size_t run, std::size_t step) const {
        auto codes = this->bytesFrom(offsetof(Block, low) + (run * runSteps + step) * Block::bits / 2);
        if constexpr (Block::bits == 4) {
            codes = (codes & 0xFFU) | (codes & 0xFF00U) << 8;
            codes = (codes | codes << 4) & 0x0F0F0F0FU;
        }
        return codes;
    }
    PARLOR_INLINE auto scale(std::size_t /*group*/) const { return number(offsetof(Block, scale)); }
    PARLOR_INLINE auto offset(std::size_t /*group*/) const { return number(offsetof(Block, offset)); }

    PARLOR_INLINE typename V::Floats number(std::size_t offset) const {
        if constexpr (std::is_same_v<decltype(Block::scale), Half>)
            return this->half(offset);
        else
            return __builtin_bit_cast(typename V::Floats, this->bytesFrom(offset) << (32 - 8 * sizeof(Block::scale)));
    }
};

} // namespace parlor::simd
