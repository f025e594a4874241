#pragma once

#include "engine/kernels/simd/short_numbers.h"

/// Rounded rows times a strip (short_numbers.h).
namespace parlor::simd {

inline constexpr std::size_t shortTileRows = 6;

/// Rows past the last repeat it, and are dropped.
template <typename V, std::size_t Vectors>
[[gnu::noinline]] void multiplyShortTile(const Inputs& left, std::size_t top, const Strip<V>& strip,
                                         const Outputs outputs) {
    using Words = typename V::Words;
    const std::size_t pairs = pairsIn<V>(strip.depth);
    typename V::Ints sums[shortTileRows][Vectors] = {};
    const std::byte* rows[shortTileRows];
    PARLOR_UNROLL
    for (std::size_t row = 0; row < shortTileRows; ++row)
        rows[row] = left.data + smaller(top + row, left.tokens - 1) * left.stride;
    for (std::size_t pair = 0; pair < pairs; ++pair) {
        Words columns[Vectors];
        PARLOR_UNROLL
        for (std::size_t v = 0; v < Vectors; ++v)
            columns[v] = strip.words[pair * V::tileVectors + v];
        PARLOR_UNROLL
        for (std::size_t row = 0; row < shortTileRows; ++row) {
            const auto two = broadcast<Words>(load<std::uint32_t>(rows[row] + 4 * pair));
            PARLOR_UNROLL
            for (std::size_t v = 0; v < Vectors; ++v)
                sums[row][v] = V::addShortProducts(sums[row][v], columns[v], two);
        }
    }
    PARLOR_UNROLL
    for (std::size_t row = 0; row < shortTileRows; ++row) {
        if (top + row == left.tokens)
            break;
        const auto unit = load<float>(left.data + (top + row) * left.stride + 4 * pairs);
        PARLOR_UNROLL
        for (std::size_t v = 0; v < Vectors; ++v)
            emit<V>(outputs.data + (top + row) * outputs.stride + v * V::lanes,
                    toFloats<V>(sums[row][v]) * (strip.units[v] * unit),
                    v + 1 < Vectors ? V::lanes : strip.columns - v * V::lanes, outputs.accumulate);
    }
}

/// It fetches the upcoming bytes as it goes.
template <typename V>
void multiplyStrip(const Inputs& left, const Strip<V>& strip, const Outputs& outputs,
                   const std::byte* upcoming = nullptr, std::size_t upcomingBytes = 0) {
    withConstant<V::tileVectors>(vectorsIn<V>(strip.columns), [&]<std::size_t Vectors>() {
        for (std::size_t top = 0, fetched = 0; top < left.tokens; top += shortTileRows) {
            for (std::size_t line = 0; line < strip.depth / 4 && fetched < upcomingBytes; ++line, fetched += cacheLine)
                prefetch<cacheLine>(upcoming + fetched);
            multiplyShortTile<V, Vectors>(left, top, strip, outputs);
        }
    });
}

} // namespace parlor::simd
