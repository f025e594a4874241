#pragma once

#include "engine/kernels/simd/packing.h"
#include "engine/kernels/simd/short_tile.h"

/// Prompts in 16-bit integers (short_tile.h), for the weights that a CPU has no better instruction for: BF16 on most,
/// and 8-bit codes on AVX2. GPTQ and MLX take it for its precision.
namespace parlor::simd {

inline constexpr std::size_t shortDepth = 512;  ///< Columns that share a scale: whole blocks of every type.
inline constexpr std::size_t shortTokens = 512; ///< At most, so that the scratch holds them.

/// Calls `visit(tile, firstColumn, columns, outputs)` with the activations rounded, for each piece of the product.
template <typename V>
void forEachShortTile(std::size_t columns, const Inputs& inputs, const Outputs& outputs, std::byte* scratch,
                      const auto& visit) {
    const std::size_t pieces = (inputs.tokens + shortTokens - 1) / shortTokens;
    for (std::size_t piece = 0; piece < pieces; ++piece) {
        const std::size_t token = inputs.tokens * piece / pieces;
        const std::size_t tokens = inputs.tokens * (piece + 1) / pieces - token;
        for (std::size_t first = 0; first < columns; first += shortDepth) {
            const std::size_t depth = smaller(shortDepth, columns - first);
            ShortTile<V> tile({inputs.data + token * inputs.stride + first * sizeof(float), inputs.stride, tokens},
                              depth, scratch);
            visit(tile, first, depth,
                  Outputs{outputs.data + token * outputs.stride, outputs.stride, outputs.accumulate || first > 0});
        }
    }
}

template <typename V>
void multiplyBFloat16InShorts(const Matrix& weights, const Inputs& inputs, const Outputs& outputs, std::byte* scratch) {
    constexpr std::size_t strip = ShortTile<V>::stripWidth;
    forEachShortTile<V>(weights.columns, inputs, outputs, scratch,
                        [&](ShortTile<V>& tile, std::size_t first, std::size_t, const Outputs& to) {
                            for (std::size_t top = 0; top < weights.rows; top += strip)
                                tile.template multiplyTransposed<WeightType::BF16>(
                                    weights.data + 2 * (top * weights.columns + first), 2 * weights.columns,
                                    smaller(strip, weights.rows - top), {to.data + top, to.stride, to.accumulate});
                        });
}

/// Writes a packed panel's weights as floats[column][row].
template <typename V, typename Layout>
void decodePanel(const Matrix& panel, typename V::Floats (*floats)[2]) {
    constexpr CodeFormat format = Layout::format;
    forEachRun<V, Layout>(panel, [&](const auto& factors, const auto& readCodes) PARLOR_INLINE_LAMBDA {
        PARLOR_UNROLL
        for (std::size_t step = 0; step < runSteps; ++step, floats += 4) {
            typename V::Words codes[2];
            readCodes(step, codes);
            const std::size_t group = 4 * step / format.groupSize;
            PARLOR_UNROLL
            for (std::size_t i = 0; i < 8; ++i) {
                const std::size_t side = i % 2;
                auto weights =
                    toFloats<V>((codes[side] >> (i / 2 * 8) & 255U) - format.zero) * factors.scale(group, side);
                if constexpr (format.hasOffset)
                    weights += factors.offset(group, side);
                floats[i / 2][side] = weights;
            }
        }
    });
}

template <typename V, typename Layout>
void multiplyQuantizedInShorts(const Matrix& weights, const Inputs& inputs, const Outputs& outputs,
                               std::byte* scratch) {
    auto* floats = reinterpret_cast<typename V::Floats(*)[2]>(scratch);
    std::byte* packed = scratch + shortDepth * sizeof *floats;
    forEachShortTile<V>(weights.columns, inputs, outputs, packed + Layout::bytesOf(shortDepth),
                        [&](ShortTile<V>& tile, std::size_t first, std::size_t depth, const Outputs& to) {
                            for (std::size_t top = 0; top < weights.rows; top += panelRows<V>) {
                                Matrix panel = sliceRows(weights, top, smaller(panelRows<V>, weights.rows - top));
                                panel.prefetchBytes = Layout::bytesOf(weights.columns); // The next panel's.
                                panel.data += Layout::bytesOf(first);
                                panel.columns = depth;
                                if (!panel.packed) {
                                    packPanel<V, Layout>(weights, top, first, depth, packed);
                                    panel.data = packed;
                                }
                                decodePanel<V, Layout>(panel, floats);
                                tile.template multiply<WeightType::F32>(scratch, sizeof *floats, panel.rows,
                                                                        {to.data + top, to.stride, to.accumulate});
                            }
                        });
}

} // namespace parlor::simd
