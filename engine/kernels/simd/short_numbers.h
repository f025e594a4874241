#pragma once

#include "engine/kernels/simd/transpose.h"

/// Floats as 16-bit integers, which multiply twice as fast. It pays once the left has a few dozen rows.
///
/// Each row of the left and each column of the right is scaled to the length 32767 and rounded. No sum can then
/// overflow, and the error is about that of F16. A word holds numbers k and k + lanes:
///
///     left    [row][pair]        followed by the row's unit, in a cache line of its own
///     strip   [pair][column]     a register tile's width of the right, which stays in L1 for all the rows
namespace parlor::simd {

inline constexpr std::size_t fewestShortRows = 24;

inline constexpr float shortLength = 32767;
/// Starts each sum of squares, so that it is never zero or a slow subnormal number.
inline constexpr float leastSquares = 1e-30F;

template <typename V>
inline constexpr std::size_t stripWidth = V::tileVectors * V::lanes;

template <typename V>
PARLOR_INLINE constexpr std::size_t vectorsIn(std::size_t count) {
    return (count + V::lanes - 1) / V::lanes;
}

template <typename V>
PARLOR_INLINE constexpr std::size_t pairsIn(std::size_t depth) {
    return (vectorsIn<V>(depth) + 1) / 2 * V::lanes;
}

template <typename V>
PARLOR_INLINE typename V::Words roundPair(typename V::Floats low, typename V::Floats high, auto factor) {
    using Words = typename V::Words;
    constexpr float toLowestBits = 0x1.8p23F;
    return (Words(low * factor + toLowestBits) & 0xFFFFU) | Words(high * factor + toLowestBits) << 16;
}

template <typename V, WeightType Type>
PARLOR_INLINE void forEachPair(const std::byte* row, std::size_t depth, const auto& visit) {
    const auto at = [&](std::size_t k, std::size_t count)
                        PARLOR_INLINE_LAMBDA { return loadSome<V, Type>(row + k * numberBytes<Type>, count); };
    std::size_t k = 0;
    for (; k + 2 * V::lanes <= depth; k += 2 * V::lanes)
        visit(k, at(k, V::lanes), at(k + V::lanes, V::lanes));
    if (k < depth)
        visit(k, at(k, depth - k),
              k + V::lanes < depth ? at(k + V::lanes, depth - k - V::lanes) : typename V::Floats{});
}

/// Rounds rows of numbers, and puts after each one's pairs its unit: what 1 stands for. It fetches what lies `ahead`
/// bytes further on.
template <typename V, WeightType Type>
void roundRows(const Inputs& rows, std::size_t depth, const TokenRows<std::byte>& rounded, std::size_t ahead) {
    using Floats = typename V::Floats;
    const auto measure = [&](std::size_t row) PARLOR_INLINE_LAMBDA {
        auto lows = broadcast<Floats>(leastSquares);
        auto highs = lows;
        forEachPair<V, Type>(rows.data + row * rows.stride, depth,
                             [&](std::size_t, Floats low, Floats high) PARLOR_INLINE_LAMBDA {
                                 lows += low * low;
                                 highs += high * high;
                             });
        return __builtin_sqrtf(V::sum(lows + highs)) * (1 / shortLength);
    };
    // A row is measured while the one before it is rounded, since its length comes at the end of a long chain.
    float unit = 0;
    for (std::size_t next = 0; next <= rows.tokens; ++next) {
        const float nextUnit = next < rows.tokens ? measure(next) : 0;
        if (next > 0) {
            const std::byte* row = rows.data + (next - 1) * rows.stride;
            std::byte* pairs = rounded.data + (next - 1) * rounded.stride;
            const float factor = 1 / unit;
            forEachPair<V, Type>(row, depth, [&](std::size_t k, Floats low, Floats high) PARLOR_INLINE_LAMBDA {
                prefetch<2 * V::lanes * numberBytes<Type>>(row + ahead + k * numberBytes<Type>);
                store(pairs + 2 * k, roundPair<V>(low, high, factor));
            });
            store(pairs + 4 * pairsIn<V>(depth), unit);
        }
        unit = nextUnit;
    }
}

/// Up to stripWidth columns of the right.
template <typename V>
struct Strip {
    using Floats = typename V::Floats;
    using Words = typename V::Words;

    Words* words;
    std::size_t depth;
    std::size_t columns = 0;
    Floats units[V::tileVectors] = {};

    /// What `words` must have room for: the strip, and a vector's worth of rows on their way to becoming columns.
    static constexpr std::size_t bytesFor(std::size_t depth) {
        return (pairsIn<V>(depth) * (V::tileVectors + 1) + cacheLine / 4) * sizeof(Words);
    }

    /// From right[k][column], whose rows are whole vectors, `stride` bytes apart.
    template <WeightType Type>
    void take(const std::byte* right, std::size_t stride, std::size_t count) {
        columns = count;
        withConstant<V::tileVectors>(vectorsIn<V>(count),
                                     [&]<std::size_t Vectors>() { roundColumns<Type, Vectors>(right, stride); });
    }

    /// From right[column][k].
    template <WeightType Type>
    void takeTransposed(const std::byte* right, std::size_t stride, std::size_t count) {
        columns = count;
        const std::size_t pairs = pairsIn<V>(depth);
        auto* const spare = reinterpret_cast<std::byte*>(words + pairs * V::tileVectors);
        const std::size_t spareStride = 4 * pairs + cacheLine;
        for (std::size_t v = 0; v < vectorsIn<V>(count); ++v) {
            const std::size_t rows = smaller(V::lanes, count - v * V::lanes);
            roundRows<V, Type>({right + v * V::lanes * stride, stride, rows}, depth, {spare, spareStride, rows},
                               stripWidth<V> * stride);
            for (std::size_t lane = 0; lane < rows; ++lane)
                units[v][lane] = load<float>(spare + lane * spareStride + 4 * pairs);
            for (std::size_t pair = 0; pair < pairs; pair += 4) {
                Words four[4];
                loadFourColumns<V>(spare + 4 * pair, spareStride, four);
                PARLOR_UNROLL
                for (std::size_t i = 0; i < 4; ++i)
                    words[(pair + i) * V::tileVectors + v] = four[i];
            }
        }
    }

private:
    template <WeightType Type, std::size_t Vectors>
    void roundColumns(const std::byte* right, std::size_t stride) {
        const std::size_t rows = depth;
        const auto at = [&](std::size_t k, std::size_t v) PARLOR_INLINE_LAMBDA {
            return k < rows ? loadNumbers<V, Type>(right + k * stride + v * V::lanes * numberBytes<Type>) : Floats{};
        };
        Floats squares[Vectors] = {};
        for (std::size_t k = 0; k < rows; ++k) {
            PARLOR_UNROLL
            for (std::size_t v = 0; v < Vectors; ++v)
                squares[v] += at(k, v) * at(k, v);
        }
        Floats factors[Vectors];
        PARLOR_UNROLL
        for (std::size_t v = 0; v < Vectors; ++v) {
            units[v] = V::squareRoots(squares[v] + leastSquares) * (1 / shortLength);
            factors[v] = 1 / units[v];
        }
        Words* const strip = words;
        for (std::size_t pair = 0, pairs = pairsIn<V>(rows); pair < pairs; ++pair) {
            const std::size_t k = pair + pair / V::lanes * V::lanes;
            PARLOR_UNROLL
            for (std::size_t v = 0; v < Vectors; ++v)
                strip[pair * V::tileVectors + v] = roundPair<V>(at(k, v), at(k + V::lanes, v), factors[v]);
        }
    }
};

/// The columns of InputForm::Shorts from `first` on that share a unit. A small remainder joins the last piece.
inline constexpr std::size_t deepestPiece = shortPiece + shortPiece / 4;
PARLOR_INLINE constexpr std::size_t pieceDepth(std::size_t first, std::size_t columns) {
    return columns - first <= deepestPiece ? columns - first : shortPiece;
}

template <typename V>
void convertToShorts(const Inputs& floats, std::size_t count, const TokenRows<std::byte>& shorts) {
    for (std::size_t first = 0; first < count; first += pieceDepth(first, count))
        roundRows<V, WeightType::F32>(
            {floats.data + first * sizeof(float), floats.stride, floats.tokens}, pieceDepth(first, count),
            {shorts.data + first / shortPiece * shortPieceBytes, shorts.stride, shorts.tokens}, 0);
}

} // namespace parlor::simd
