#pragma once

#include "engine/kernels/simd/packing.h"
#include "engine/kernels/simd/short_tile.h"

/// Prompts in 16-bit integers (short_numbers.h), for the weights that a CPU has no better instruction for: BF16 on
/// most, and 8-bit codes on AVX2. GPTQ and MLX take it for its precision.
namespace parlor::simd {

/// `fill(strip, top, first, room)` gives a strip the weights of its depth from column `first`, for the rows from `top`.
/// The room holds twice as many floats.
template <typename V>
void multiplyInShorts(const Matrix& weights, const Inputs& inputs, const Outputs& outputs, std::byte* scratch,
                      const auto& fill) {
    for (std::size_t first = 0; first < weights.columns; first += pieceDepth(first, weights.columns)) {
        Strip<V> strip{reinterpret_cast<typename V::Words*>(scratch), pieceDepth(first, weights.columns)};
        const Inputs left{inputs.data + first / shortPiece * shortPieceBytes, inputs.stride, inputs.tokens};
        for (std::size_t top = 0; top < weights.rows; top += stripWidth<V>) {
            fill(strip, top, first, scratch + Strip<V>::bytesFor(deepestPiece));
            multiplyStrip(left, strip, {outputs.data + top, outputs.stride, outputs.accumulate || first > 0});
        }
    }
}

template <typename V, WeightType Type>
void multiplyFloatsInShorts(const Matrix& weights, const Inputs& inputs, const Outputs& outputs, std::byte* scratch) {
    multiplyInShorts<V>(
        weights, inputs, outputs, scratch, [&](auto& strip, std::size_t top, std::size_t first, std::byte* /*room*/) {
            strip.template takeTransposed<Type>(weights.data + (top * weights.columns + first) * numberBytes<Type>,
                                                weights.columns * numberBytes<Type>,
                                                smaller(stripWidth<V>, weights.rows - top));
        });
}

/// Writes a packed panel's weights as floats[column][row], in rows of a strip's width.
template <typename V, typename Layout>
void decodePanel(const Matrix& panel, typename V::Floats* floats) {
    constexpr CodeFormat format = Layout::format;
    forEachRun<V, Layout>(panel, [&](const auto& factors, const auto& readCodes) PARLOR_INLINE_LAMBDA {
        PARLOR_UNROLL
        for (std::size_t step = 0; step < runSteps; ++step, floats += 4 * V::tileVectors) {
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
                floats[i / 2 * V::tileVectors + side] = weights;
            }
        }
    });
}

template <typename V, typename Layout>
void multiplyQuantizedInShorts(const Matrix& weights, const Inputs& inputs, const Outputs& outputs,
                               std::byte* scratch) {
    const auto fill = [&](auto& strip, std::size_t top, std::size_t first, std::byte* room) {
        constexpr std::size_t stride = stripWidth<V> * sizeof(float);
        const std::size_t rows = smaller(stripWidth<V>, weights.rows - top);
        std::byte* const packed = room + deepestPiece * stride;
        for (std::size_t row = 0; row < rows; row += panelRows<V>) {
            Matrix panel = sliceRows(weights, top + row, smaller(panelRows<V>, rows - row));
            panel.prefetchBytes = Layout::bytesOf(weights.columns); // The next panel's.
            panel.data += Layout::bytesOf(first);
            panel.columns = strip.depth;
            if (!panel.packed) {
                packPanel<V, Layout>(weights, top + row, first, strip.depth, packed);
                panel.data = packed;
            }
            decodePanel<V, Layout>(panel, reinterpret_cast<typename V::Floats*>(room) + row / V::lanes);
        }
        strip.template take<WeightType::F32>(room, stride, rows);
    };
    multiplyInShorts<V>(weights, inputs, outputs, scratch, fill);
}

} // namespace parlor::simd
