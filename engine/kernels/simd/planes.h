#pragma once

#include "engine/kernels/simd/vector.h"

/// The packed form of quantised weights. It has the file's bits in the order of their use, since a CPU's prefetcher
/// reaches the memory's full speed only on addresses that rise and are read once.
///
/// A panel is as many rows as two vectors have lanes, and each of its vectors holds the same 4-byte word of every row.
/// A block has its scales first, and then its codes in runs of 32, each of eight steps of four:
///
///     panel   │ block 0 │ block 1 │ …
///     block   │ scales, as the file has them │ run 0 │ run 1 │ …
///
/// A code is cut into planes of 8, 4, 2 or 1 bits. Each byte of a plane's word serves one code of 8 / width steps, and
/// the word lies where its first step needs it. So a run of 6-bit codes is six words:
///
///     run     │ 4 bits of  │ 2 bits of  │ 4 bits of  │ 4 bits of  │ 2 bits of  │ 4 bits of  │
///             │ steps 0, 1 │ steps 0..3 │ steps 2, 3 │ steps 4, 5 │ steps 4..7 │ steps 6, 7 │
namespace parlor::simd {

template <typename V>
inline constexpr std::size_t panelRows = 2 * V::lanes;

inline constexpr std::size_t runSteps = InputBlock::size / 4;
inline constexpr std::uint32_t evenBytes = 0x00FF00FF;

/// In each byte of `words`, `count` bits from bit `from` up, moved to bit `to`.
template <typename Words>
PARLOR_INLINE Words bitsOfBytes(Words words, std::size_t from, std::size_t count, std::size_t to = 0) {
    if (count == 8)
        return words;
    return (from >= to ? words >> (from - to) : words << (to - from)) & ((((1U << count) - 1) << to) * 0x01010101U);
}

/// The lowest four bits of each word, as the lowest bit of each of its bytes.
template <typename Words>
PARLOR_INLINE Words spreadFourBits(Words words) {
    return ((words & 15U) * 0x00204081U) & 0x01010101U;
}

/// Calls `visit(plane, width, lowestBit)` for each plane of a code, the widest first.
template <std::size_t Bits>
PARLOR_INLINE void forEachPlane(const auto& visit) {
    PARLOR_UNROLL
    for (std::size_t plane = 0; plane < 4; ++plane)
        if (const std::size_t width = 8U >> plane; (Bits & width) != 0)
            visit(plane, width, Bits & ~(2 * width - 1));
}

/// Reads runs, a step at a time and in order.
template <typename V, std::size_t Bits>
class PlaneReader {
public:
    using Words = typename V::Words;

    PARLOR_INLINE PlaneReader(const std::byte* runs, std::size_t prefetchBytes)
        : next_(runs), prefetchBytes_(prefetchBytes) {}

    /// Four codes of each row, a byte each.
    PARLOR_INLINE void read(std::size_t step, Words (&codes)[2]) {
        codes[0] = codes[1] = Words{};
        forEachPlane<Bits>([&](std::size_t plane, std::size_t width, std::size_t lowestBit) PARLOR_INLINE_LAMBDA {
            PARLOR_UNROLL
            for (std::size_t side = 0; side < 2; ++side) {
                if (step * width % 8 == 0) {
                    if (side * sizeof(Words) % cacheLine == 0)
                        prefetch<cacheLine>(next_ + prefetchBytes_);
                    held_[plane][side] = loadInOrder<Words>(next_);
                    next_ += sizeof(Words);
                }
                codes[side] |= bitsOfBytes(held_[plane][side], step * width % 8, width, lowestBit);
            }
        });
    }

private:
    const std::byte* next_;
    std::size_t prefetchBytes_;
    Words held_[4][2] = {};
};

/// Writes one side of a run, from `codesOf(step)`.
template <typename V, std::size_t Bits>
PARLOR_INLINE void writePlanes(std::byte* to, const auto& codesOf) {
    using Words = typename V::Words;
    PARLOR_UNROLL
    for (std::size_t step = 0; step < runSteps; ++step)
        forEachPlane<Bits>([&](std::size_t, std::size_t width, std::size_t lowestBit) PARLOR_INLINE_LAMBDA {
            if (step * width % 8 != 0)
                return;
            Words word{};
            PARLOR_UNROLL
            for (std::size_t later = 0; later < 8 / width; ++later)
                word |= bitsOfBytes(codesOf(step + later), lowestBit, width, later * width);
            store(to, word);
            to += 2 * sizeof word;
        });
}

} // namespace parlor::simd
