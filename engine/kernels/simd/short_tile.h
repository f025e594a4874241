#pragma once

#include "engine/kernels/simd/transpose.h"

/// Products of floats in 16-bit integers, which multiply twice as fast. It pays once the left has a few dozen rows.
///
/// Each row of the left and each column of the right is scaled to the length 32767 and rounded. No sum can then
/// overflow, and the error is about that of F16. A word holds numbers k and k + lanes:
///
///     left    [row][pair]        all of it, once
///     strip   [pair][column]     a register tile's width of the right, which stays in L1 for all the rows
namespace parlor::simd {

inline constexpr std::size_t fewestShortRows = 24;

template <typename V>
class ShortTile {
public:
    static constexpr std::size_t stripWidth = V::tileVectors * V::lanes;

    static std::size_t scratchBytes(std::size_t rows, std::size_t depth) {
        return 4 * (pairsIn(depth) + 1) * (rows + tileRows + stripWidth + V::lanes);
    }

    /// `left` has rows of floats.
    ShortTile(const Inputs& left, std::size_t depth, std::byte* scratch)
        : rows_(left.tokens), depth_(depth), pairs_(pairsIn(depth)), strip_(reinterpret_cast<Words*>(scratch)),
          spare_(reinterpret_cast<std::uint32_t*>(strip_ + pairs_ * V::tileVectors)), left_(spare_ + pairs_ * V::lanes),
          rowUnits_(reinterpret_cast<float*>(left_ + pairs_ * (rows_ + tileRows))) {
        // A row is measured while the one before it is rounded, since its length comes at the end of a long chain.
        const auto rowAt = [&](std::size_t row) { return left.data + row * left.stride; };
        rowUnits_[0] = unitOf<WeightType::F32>(rowAt(0), depth);
        for (std::size_t row = 0; row < rows_; ++row) {
            if (row + 1 < rows_)
                rowUnits_[row + 1] = unitOf<WeightType::F32>(rowAt(row + 1), depth);
            roundRow<WeightType::F32>(rowAt(row), depth, rowUnits_[row], left_ + row * pairs_, 4 * left.stride);
        }
    }

    /// Has the next strip's product fetch these bytes as it goes.
    void fetchMeanwhile(const std::byte* start, std::size_t bytes) {
        upcoming_ = start;
        upcomingEnd_ = start + bytes;
    }

    /// Multiplies by up to a strip of right[k][column], whose rows are whole vectors, `stride` bytes apart.
    template <WeightType Type>
    void multiply(const std::byte* right, std::size_t stride, std::size_t columns, const Outputs& outputs) {
        withConstant<V::tileVectors>(vectorsIn(columns),
                                     [&]<std::size_t Vectors>() { roundColumns<Type, Vectors>(right, stride); });
        multiplyStrip(columns, outputs);
    }

    /// The same for right[column][k].
    template <WeightType Type>
    void multiplyTransposed(const std::byte* right, std::size_t stride, std::size_t columns, const Outputs& outputs) {
        for (std::size_t v = 0; v < vectorsIn(columns); ++v) {
            for (std::size_t lane = 0; lane < V::lanes; ++lane) {
                const std::byte* row = right + smaller(v * V::lanes + lane, columns - 1) * stride;
                columnUnits_[v][lane] = unitOf<Type>(row, depth_);
                roundRow<Type>(row, depth_, columnUnits_[v][lane], spare_ + lane * pairs_, stripWidth * stride);
            }
            for (std::size_t pair = 0; pair < pairs_; pair += 4) {
                Words words[4];
                loadFourColumns<V>(reinterpret_cast<const std::byte*>(spare_ + pair), 4 * pairs_, words);
                PARLOR_UNROLL
                for (std::size_t i = 0; i < 4; ++i)
                    strip_[(pair + i) * V::tileVectors + v] = words[i];
            }
        }
        multiplyStrip(columns, outputs);
    }

private:
    using Floats = typename V::Floats;
    using Words = typename V::Words;
    static constexpr std::size_t tileRows = 6;
    static constexpr float length = 32767;
    /// Starts each sum of squares, so that it is never zero or a slow subnormal number.
    static constexpr float leastSquares = 1e-30F;

    static std::size_t vectorsIn(std::size_t count) { return (count + V::lanes - 1) / V::lanes; }
    static std::size_t pairsIn(std::size_t depth) { return (vectorsIn(depth) + 1) / 2 * V::lanes; }

    PARLOR_INLINE static Words roundPair(Floats low, Floats high, auto factor) {
        constexpr float toLowestBits = 0x1.8p23F;
        return (Words(low * factor + toLowestBits) & 0xFFFFU) | Words(high * factor + toLowestBits) << 16;
    }

    template <WeightType Type>
    PARLOR_INLINE static void forEachPair(const std::byte* row, std::size_t depth, const auto& visit) {
        const auto at = [&](std::size_t k, std::size_t count)
                            PARLOR_INLINE_LAMBDA { return loadSome<V, Type>(row + k * numberBytes<Type>, count); };
        std::size_t k = 0;
        for (; k + 2 * V::lanes <= depth; k += 2 * V::lanes)
            visit(k, at(k, V::lanes), at(k + V::lanes, V::lanes));
        if (k < depth)
            visit(k, at(k, depth - k), k + V::lanes < depth ? at(k + V::lanes, depth - k - V::lanes) : Floats{});
    }

    template <WeightType Type>
    PARLOR_INLINE static float unitOf(const std::byte* row, std::size_t depth) {
        auto lows = broadcast<Floats>(leastSquares);
        auto highs = lows;
        forEachPair<Type>(row, depth, [&](std::size_t, Floats low, Floats high) PARLOR_INLINE_LAMBDA {
            lows += low * low;
            highs += high * high;
        });
        return __builtin_sqrtf(V::sum(lows + highs)) * (1 / length);
    }

    /// Fetches the row that is `ahead` bytes further on as it goes.
    template <WeightType Type>
    PARLOR_INLINE static void roundRow(const std::byte* row, std::size_t depth, float unit, std::uint32_t* pairs,
                                       std::size_t ahead) {
        const float factor = 1 / unit;
        forEachPair<Type>(row, depth, [&](std::size_t k, Floats low, Floats high) PARLOR_INLINE_LAMBDA {
            prefetch<2 * V::lanes * numberBytes<Type>>(row + ahead + k * numberBytes<Type>);
            store(pairs + k / 2, roundPair(low, high, factor));
        });
    }

    template <WeightType Type, std::size_t Vectors>
    void roundColumns(const std::byte* right, std::size_t stride) {
        const std::size_t depth = depth_;
        const auto at = [&](std::size_t k, std::size_t v) PARLOR_INLINE_LAMBDA {
            return k < depth ? loadNumbers<V, Type>(right + k * stride + v * V::lanes * numberBytes<Type>) : Floats{};
        };
        Floats squares[Vectors] = {};
        for (std::size_t k = 0; k < depth; ++k) {
            PARLOR_UNROLL
            for (std::size_t v = 0; v < Vectors; ++v)
                squares[v] += at(k, v) * at(k, v);
        }
        Floats factors[Vectors];
        PARLOR_UNROLL
        for (std::size_t v = 0; v < Vectors; ++v) {
            columnUnits_[v] = V::squareRoots(squares[v] + leastSquares) * (1 / length);
            factors[v] = 1 / columnUnits_[v];
        }
        Words* const strip = strip_;
        for (std::size_t pair = 0, pairs = pairs_; pair < pairs; ++pair) {
            const std::size_t k = pair + pair / V::lanes * V::lanes;
            PARLOR_UNROLL
            for (std::size_t v = 0; v < Vectors; ++v)
                strip[pair * V::tileVectors + v] = roundPair(at(k, v), at(k + V::lanes, v), factors[v]);
        }
    }

    void multiplyStrip(std::size_t columns, const Outputs& outputs) {
        withConstant<V::tileVectors>(vectorsIn(columns), [&]<std::size_t Vectors>() {
            for (std::size_t top = 0; top < rows_; top += tileRows) {
                for (std::size_t line = 0; line < pairs_ / 2 && upcoming_ < upcomingEnd_;
                     ++line, upcoming_ += cacheLine)
                    prefetch<cacheLine>(upcoming_);
                multiplyRegisters<Vectors>(top, columns, outputs);
            }
        });
    }

    /// Rows past the last are multiplied as the scratch has them, and dropped.
    template <std::size_t Vectors>
    [[gnu::noinline]] void multiplyRegisters(std::size_t top, std::size_t columns, const Outputs outputs) const {
        const std::uint32_t* left = left_ + top * pairs_;
        typename V::Ints sums[tileRows][Vectors] = {};
        for (std::size_t pair = 0; pair < pairs_; ++pair) {
            Words right[Vectors];
            PARLOR_UNROLL
            for (std::size_t v = 0; v < Vectors; ++v)
                right[v] = strip_[pair * V::tileVectors + v];
            PARLOR_UNROLL
            for (std::size_t row = 0; row < tileRows; ++row) {
                const auto two = broadcast<Words>(left[row * pairs_ + pair]);
                PARLOR_UNROLL
                for (std::size_t v = 0; v < Vectors; ++v)
                    sums[row][v] = V::addShortProducts(sums[row][v], right[v], two);
            }
        }
        PARLOR_UNROLL
        for (std::size_t row = 0; row < tileRows; ++row) {
            if (top + row == rows_)
                break;
            const float unit = rowUnits_[top + row];
            PARLOR_UNROLL
            for (std::size_t v = 0; v < Vectors; ++v)
                emit<V>(outputs.data + (top + row) * outputs.stride + v * V::lanes,
                        toFloats<V>(sums[row][v]) * (columnUnits_[v] * unit),
                        v + 1 < Vectors ? V::lanes : columns - v * V::lanes, outputs.accumulate);
        }
    }

    Floats columnUnits_[V::tileVectors] = {};
    std::size_t rows_;
    std::size_t depth_;
    std::size_t pairs_;
    Words* strip_;
    std::uint32_t* spare_; ///< A vector's worth of the right's rows, on their way to becoming columns.
    std::uint32_t* left_;
    float* rowUnits_;
    const std::byte* upcoming_ = nullptr;
    const std::byte* upcomingEnd_ = nullptr;
};

} // namespace parlor::simd
