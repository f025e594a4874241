#pragma once

#include "engine/kernels/simd/packing.h"

/// GPTQ's and MLX's weights times float activations, for short batches. The programs that these files are made for do
/// not round activations to 8 bits, so Parlor does not. As in quantized_product.h, each lane sums one row.
namespace parlor::simd {

template <typename V, typename Layout, std::size_t Tokens>
[[gnu::noinline]] void multiplyPanelByFloats(const Matrix& panel, const Inputs& inputs, std::size_t firstToken,
                                             const Outputs& outputs) {
    static_assert(Layout::format.zero == 0 && Layout::format.groupSize == InputBlock::size);
    using Floats = typename V::Floats;
    constexpr std::size_t chains = Tokens == 1 ? 2 : 1; // Or each product would wait for the one before.
    Floats sums[Tokens][2] = {};
    const std::byte* run = inputs.data + firstToken * inputs.stride;
    forEachRun<V, Layout>(panel, [&](const auto& factors, const auto& readCodes) PARLOR_INLINE_LAMBDA {
        const auto at = [&](std::size_t token, std::size_t column)
                            PARLOR_INLINE_LAMBDA { return run + token * inputs.stride + column * sizeof(float); };
        Floats dots[Tokens][2][chains] = {};
        PARLOR_UNROLL
        for (std::size_t step = 0; step < runSteps; ++step) {
            typename V::Words codes[2];
            readCodes(step, codes);
            PARLOR_UNROLL
            for (std::size_t i = 0; i < 8; ++i) {
                const Floats weights = toFloats<V>(codes[i % 2] >> (i / 2 * 8) & 255U);
                PARLOR_UNROLL
                for (std::size_t token = 0; token < Tokens; ++token)
                    dots[token][i % 2][i / 2 % chains] += weights * load<float>(at(token, 4 * step + i / 2));
            }
        }
        PARLOR_UNROLL
        for (std::size_t token = 0; token < Tokens; ++token) {
            Floats parts{};
            PARLOR_UNROLL
            for (std::size_t column = 0; column < InputBlock::size; column += V::lanes)
                parts += load<Floats>(at(token, column));
            const float total = V::sum(parts);
            PARLOR_UNROLL
            for (std::size_t side = 0; side < 2; ++side) {
                const Floats dot =
                    chains == 1 ? dots[token][side][0] : dots[token][side][0] + dots[token][side][chains - 1];
                sums[token][side] += dot * factors.scale(0, side) + total * factors.offset(0, side);
            }
        }
        run += InputBlock::size * sizeof(float);
    });
    emitTile<V>(sums, panel.rows, outputs, firstToken);
}

template <typename V, typename Layout>
void multiplyAffine(const Matrix& weights, const Inputs& inputs, const Outputs& outputs, std::byte* scratch) {
    for (std::size_t top = 0; top < weights.rows; top += panelRows<V>) {
        const Matrix panel = packedPanel<V, Layout>(weights, top, scratch);
        for (std::size_t token = 0; token < inputs.tokens; token += V::floatTokens)
            withConstant<V::floatTokens>(inputs.tokens - token, [&]<std::size_t Tokens>() {
                multiplyPanelByFloats<V, Layout, Tokens>(panel, inputs, token,
                                                         {outputs.data + top, outputs.stride, outputs.accumulate});
            });
    }
}

} // namespace parlor::simd
