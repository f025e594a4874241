#pragma once

#include "engine/kernels/simd/conversions.h"
#include "engine/kernels/simd/float_product.h"
#include "engine/kernels/simd/short_tile.h"

/// Attention's two products. The cache keeps keys transposed, so both are the same sum of broadcast rows:
///
///     scores[query][slot]  = Σ dim   queries[query][dim]  × keys[dim][slot]
///     results[query][dim] += Σ slot  weights[query][slot] × values[slot][dim]
///
/// A prompt's many queries multiply an F16 cache in 16-bit integers; a few queries, or an F32 cache, stay in floats.
/// A Q8_0 cache becomes F16 on the way, in the scratch.
namespace parlor::simd {

template <WeightType Type>
PARLOR_INLINE const std::byte* startOfColumn(const TileProduct& product, std::size_t column) {
    const std::size_t page = column / product.rightStride;
    return product.right + (page * (product.depth - 1) * product.rightStride + column) * numberBytes<Type>;
}

PARLOR_INLINE Inputs leftOf(const TileProduct& product) {
    return {reinterpret_cast<const std::byte*>(product.left), product.leftStride * sizeof(float), product.rows};
}

template <typename V, WeightType Type, std::size_t Rows, std::size_t Vectors>
[[gnu::noinline]] void multiplyRegisters(const TileProduct& product, std::size_t top, std::size_t column) {
    using Floats = typename V::Floats;
    constexpr std::size_t vectorBytes = V::lanes * numberBytes<Type>;
    const std::size_t rightStride = product.rightStride * numberBytes<Type>;
    const float* left = product.left + top * product.leftStride;
    const std::byte* right = startOfColumn<Type>(product, column);

    Floats sums[Rows][Vectors] = {};
    for (std::size_t k = 0; k < product.depth; ++k, right += rightStride) {
        prefetch<Vectors * vectorBytes>(right + Matrix::farAhead);
        Floats numbers[Vectors];
        PARLOR_UNROLL
        for (std::size_t v = 0; v < Vectors; ++v)
            numbers[v] = loadNumbers<V, Type>(right + v * vectorBytes);
        PARLOR_UNROLL
        for (std::size_t row = 0; row < Rows; ++row) {
            PARLOR_UNROLL
            for (std::size_t v = 0; v < Vectors; ++v)
                sums[row][v] += numbers[v] * left[row * product.leftStride + k];
        }
    }

    const Outputs outputs = product.outputs;
    PARLOR_UNROLL
    for (std::size_t row = 0; row < Rows; ++row) {
        PARLOR_UNROLL
        for (std::size_t v = 0; v < Vectors; ++v)
            emit<V>(outputs.data + (top + row) * outputs.stride + column + v * V::lanes, sums[row][v], V::lanes,
                    outputs.accumulate);
    }
}

template <typename V, WeightType Type>
void multiplyInFloats(const TileProduct& product) {
    if (product.rightIsTransposed) {
        multiplyFloats<V, Type>({Type, product.columns, product.depth, product.right}, leftOf(product), product.outputs,
                                nullptr);
        return;
    }
    constexpr std::size_t tileRows = 6;
    for (std::size_t top = 0; top < product.rows; top += tileRows)
        withConstant<tileRows>(product.rows - top, [&]<std::size_t Rows>() {
            std::size_t column = 0;
            const auto takeStrips = [&]<std::size_t Vectors>() {
                constexpr std::size_t width = Vectors * V::lanes;
                if (product.columns <= product.rightStride || product.rightStride % width == 0)
                    for (; column + width <= product.columns; column += width)
                        multiplyRegisters<V, Type, Rows, Vectors>(product, top, column);
            };
            // Decoding is bound by memory, which wants each row of the right read in one go.
            if constexpr (Rows <= 2)
                takeStrips.template operator()<2 * V::tileVectors>();
            takeStrips.template operator()<V::tileVectors>();
            takeStrips.template operator()<1>();
        });
}

template <typename V>
std::size_t roundedStride(const TileProduct& product) {
    return 4 * pairsIn<V>(product.depth) + cacheLine;
}

template <typename V>
void multiplyInShorts(const TileProduct& product, std::byte* scratch) {
    Strip<V> strip{reinterpret_cast<typename V::Words*>(scratch), product.depth};
    const TokenRows<std::byte> left{scratch + strip.bytesFor(product.depth), roundedStride<V>(product), product.rows};
    roundRows<V, WeightType::F32>(leftOf(product), product.depth, left, 16 * product.leftStride);
    const std::size_t stride = 2 * product.rightStride;
    for (std::size_t column = 0; column < product.columns; column += stripWidth<V>) {
        const std::size_t columns = smaller(stripWidth<V>, product.columns - column);
        if (product.rightIsTransposed)
            strip.template takeTransposed<WeightType::F16>(product.right + column * stride, stride, columns);
        else
            strip.template take<WeightType::F16>(startOfColumn<WeightType::F16>(product, column), stride, columns);
        // The next span of the cache follows this one, and is as large.
        const std::size_t columnBytes = 2 * product.depth;
        multiplyStrip({left.data, left.stride, left.tokens}, strip,
                      {product.outputs.data + column, product.outputs.stride, product.outputs.accumulate},
                      product.right + (product.columns + column) * columnBytes, columns * columnBytes);
    }
}

template <typename V>
void multiplyAttentionTile(const TileProduct& product, std::byte* scratch) {
    if (product.rightType == WeightType::Q8_0) {
        TileProduct widened = product;
        widened.rightType = WeightType::F16;
        widened.right = scratch + leastScratchBytes;
        widenBlocks<V>(product.right,
                       (product.rightIsTransposed ? product.columns : product.depth) * product.rightStride,
                       scratch + leastScratchBytes);
        multiplyAttentionTile<V>(widened, scratch);
    } else if (product.rightType == WeightType::F32) {
        multiplyInFloats<V, WeightType::F32>(product);
    } else if (product.rows >= fewestShortRows &&
               Strip<V>::bytesFor(product.depth) + product.rows * roundedStride<V>(product) <= leastScratchBytes) {
        multiplyInShorts<V>(product, scratch);
    } else {
        multiplyInFloats<V, WeightType::F16>(product);
    }
}

} // namespace parlor::simd
