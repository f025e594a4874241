#pragma once

#include "engine/kernels/simd/vector.h"

/// BF16 weights times BF16 activations, for prompts on a CPU with an instruction for it. The tile is that of
/// quantized_product.h with a pair of numbers in each lane, and its rows are interleaved on the way, into the scratch.
namespace parlor::simd {

template <typename V>
inline constexpr std::size_t bfloat16ColumnMultiple = 2 * V::lanes;

/// Writes pair p of a vector's worth of rows to vector 2p of `tile`, leaving the odd vectors for its other side.
template <typename V>
void interleavePairs(const Matrix& weights, std::size_t top, typename V::Words* tile) {
    using Words = typename V::Words;
    const std::size_t stride = 2 * weights.columns;
    for (std::size_t pair = 0; pair < weights.columns / 2; pair += V::lanes) {
        Words square[V::lanes];
        PARLOR_UNROLL
        for (std::size_t row = 0; row < V::lanes; ++row) {
            const std::byte* from = weights.data + smaller(top + row, weights.rows - 1) * stride + 4 * pair;
            square[row] = load<Words>(from);
        }
        // Zipping the two halves of a square log2(lanes) times transposes it.
        PARLOR_UNROLL
        for (std::size_t width = 1; width < V::lanes; width *= 2) {
            Words zipped[V::lanes];
            PARLOR_UNROLL
            for (std::size_t i = 0; i < V::lanes / 2; ++i)
                V::zip(square[i], square[i + V::lanes / 2], zipped[2 * i], zipped[2 * i + 1]);
            PARLOR_UNROLL
            for (std::size_t i = 0; i < V::lanes; ++i)
                square[i] = zipped[i];
        }
        PARLOR_UNROLL
        for (std::size_t i = 0; i < V::lanes; ++i)
            tile[2 * (pair + i)] = square[i];
    }
}

template <typename V, std::size_t Tokens>
[[gnu::noinline]] void multiplyPairs(const typename V::Words* tile, std::size_t rows, std::size_t pairs,
                                     const Inputs& inputs, std::size_t firstToken, const Outputs& outputs) {
    typename V::Floats sums[Tokens][2] = {};
    prefetchTile<V, Tokens>(outputs, firstToken);
    const std::byte* input = inputs.data + firstToken * inputs.stride;
    for (std::size_t pair = 0; pair < pairs; ++pair) {
        PARLOR_UNROLL
        for (std::size_t token = 0; token < Tokens; ++token) {
            const auto two =
                broadcast<typename V::Words>(load<std::uint32_t>(input + token * inputs.stride + 4 * pair));
            sums[token][0] = V::addPairProducts(sums[token][0], tile[2 * pair], two);
            sums[token][1] = V::addPairProducts(sums[token][1], tile[2 * pair + 1], two);
        }
    }
    emitTile<V>(sums, rows, outputs, firstToken);
}

template <typename V>
void multiplyBFloat16(const Matrix& weights, const Inputs& inputs, const Outputs& outputs, std::byte* scratch) {
    constexpr std::size_t tileTokens = 8;
    auto* tile = reinterpret_cast<typename V::Words*>(scratch);
    for (std::size_t top = 0; top < weights.rows; top += 2 * V::lanes) {
        interleavePairs<V>(weights, top, tile);
        interleavePairs<V>(weights, top + V::lanes, tile + 1);
        const Outputs tileOutputs{outputs.data + top, outputs.stride, outputs.accumulate};
        const std::byte* const nextTile = weights.data + (top + 2 * V::lanes) * 2 * weights.columns;
        const std::size_t lines = 2 * V::lanes * 2 * weights.columns / cacheLine;
        for (std::size_t token = 0, line = 0; token < inputs.tokens; token += tileTokens) {
            // A share of the next rows, so that memory works while the arithmetic does.
            for (; line * inputs.tokens < lines * smaller(token + tileTokens, inputs.tokens); ++line)
                prefetch<cacheLine>(nextTile + line * cacheLine);
            withConstant<tileTokens>(inputs.tokens - token, [&]<std::size_t Tokens>() {
                multiplyPairs<V, Tokens>(tile, weights.rows - top, weights.columns / 2, inputs, token, tileOutputs);
            });
        }
    }
}

} // namespace parlor::simd
