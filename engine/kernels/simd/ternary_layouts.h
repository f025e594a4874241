#pragma once

#include "engine/kernels/simd/layouts.h"
#include "engine/quant/small_blocks.h"

/// The layouts of the types whose weights are a scale times −1, 0, 1 or, rarely, 2.
namespace parlor::simd {

template <typename V, typename Block, std::size_t StoredBits>
struct TernaryLayout : InterleavedBlock<V, Block, StoredBits> {
    static constexpr CodeFormat format{.bits = 2, .zero = 1, .groupSize = 32, .hasOffset = false};
    static constexpr bool hasShortBatchKernels = false;

    PARLOR_INLINE auto scale(std::size_t /*group*/) const { return this->half(offsetof(Block, scale)); }
};

template <typename V>
struct LayoutQ1_0 : TernaryLayout<V, BlockQ1_0, 1> {
    PARLOR_INLINE auto fileCodes(std::size_t run, std::size_t step) const {
        return spreadFourBits(this->word(offsetof(BlockQ1_0, low) + 4 * run) >> (4 * step));
    }
    PARLOR_INLINE static auto levels(typename V::Words bits) { return bits + bits; }
};

template <typename V, typename Block>
struct LayoutQ2_0 : TernaryLayout<V, Block, 2> {
    PARLOR_INLINE auto fileCodes(std::size_t run, std::size_t step) const {
        auto codes = this->byte(offsetof(Block, low) + run * runSteps + step);
        codes |= codes << 12;
        return (codes | codes << 6) & 0x03030303U;
    }
};

template <typename V>
struct LayoutTQ2_0 : TernaryLayout<V, BlockTQ2_0, 2> {
    PARLOR_INLINE auto fileCodes(std::size_t run, std::size_t step) const {
        return this->bits(offsetof(BlockTQ2_0, low) + run / 4 * 32 + 4 * step, run % 4 * 2, 2);
    }
};

/// Planes would take a fifth more memory, so its digits are worked out as they are used.
template <typename V>
struct LayoutTQ1_0 : TernaryLayout<V, BlockTQ1_0, 0> {
    using Words = typename V::Words;

    PARLOR_INLINE void rearrange(std::size_t /*run*/, const auto& /*write*/) const {}

    PARLOR_INLINE static auto readerOf(const LayoutTQ1_0 (&sides)[2], std::size_t run) {
        return [&sides, run](std::size_t step, Words(&codes)[2]) PARLOR_INLINE_LAMBDA {
            codes[0] = sides[0].digits(2 * run + step / 4, step % 4);
            codes[1] = sides[1].digits(2 * run + step / 4, step % 4);
        };
    }

    /// Four of a sixteen of weights.
    PARLOR_INLINE Words digits(std::size_t sixteen, std::size_t four) const {
        const std::size_t offset = sixteen < 10 ? sixteen % 2 * 16 + 4 * four : sixteen < 15 ? 32 + 4 * four : 48;
        const std::size_t digit = sixteen < 10 ? sixteen / 2 : sixteen < 15 ? sixteen - 10 : four;
        constexpr std::uint64_t powersOfThree = 0x51'1B'09'03'01;
        const auto power = static_cast<std::uint32_t>(powersOfThree >> (8 * digit) & 255);
        const auto tripled = [power](Words even) PARLOR_INLINE_LAMBDA {
            const Words rest = ((even & evenBytes) * power) & evenBytes;
            return (rest + (rest << 1)) & ~evenBytes;
        };
        const Words fractions = this->word(offset);
        return tripled(fractions) >> 8 | tripled(fractions >> 8);
    }
};

} // namespace parlor::simd
