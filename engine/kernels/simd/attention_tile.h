#pragma once

#include "engine/kernels/simd/vector.h"

/// Attention's two products. The cache keeps keys transposed, so both are the same sum of broadcast rows:
///
///     scores[query][slot]  = Σ dim   queries[query][dim]  × keys[dim][slot]
///     results[query][dim] += Σ slot  weights[query][slot] × values[slot][dim]
namespace parlor::simd {

template <typename V, WeightType Type, std::size_t Rows, std::size_t Vectors>
[[gnu::noinline]] void multiplyRegisters(const TileProduct& product, std::size_t top, std::size_t column) {
    using Floats = typename V::Floats;
    constexpr std::size_t vectorBytes = V::lanes * numberBytes<Type>;
    const std::size_t rightStride = product.rightStride * numberBytes<Type>;
    const std::size_t pageBytes = product.depth * rightStride;
    const float* left = product.left + top * product.leftStride;
    const std::byte* right = product.right + column * numberBytes<Type>;

    Floats sums[Rows][Vectors] = {};
    for (std::size_t k = 0; k < product.depth; ++k, right += rightStride) {
        prefetch<Vectors * vectorBytes>(right + pageBytes);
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
void multiplyTileOf(const TileProduct& product) {
    constexpr std::size_t tileRows = 6;
    constexpr std::size_t wide = V::tileVectors * V::lanes;
    for (std::size_t top = 0; top < product.rows; top += tileRows)
        withConstant<tileRows>(product.rows - top, [&]<std::size_t Rows>() {
            std::size_t column = 0;
            for (; column + wide <= product.columns; column += wide)
                multiplyRegisters<V, Type, Rows, V::tileVectors>(product, top, column);
            for (; column < product.columns; column += V::lanes)
                multiplyRegisters<V, Type, Rows, 1>(product, top, column);
        });
}

template <typename V>
void multiplyAttentionTile(const TileProduct& product, std::byte* /*scratch*/) {
    if (product.rightType == WeightType::F16)
        multiplyTileOf<V, WeightType::F16>(product);
    else
        multiplyTileOf<V, WeightType::F32>(product);
}

} // namespace parlor::simd
