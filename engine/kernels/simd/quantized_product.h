#pragma once

#include "engine/kernels/simd/packing.h"

/// Quantised weights times 8-bit activations.
///
/// A register tile is a panel's rows, two vectors wide, by a few tokens. Each lane sums one row, so nothing is ever
/// summed across lanes: a step multiplies four codes of every row by the same four activations, broadcast.
///
///     codes   │ row 0: w0 w1 w2 w3 │ row 1: w0 w1 w2 w3 │ …
///     inputs  │        a0 a1 a2 a3 │        a0 a1 a2 a3 │ …
///     sums    │ row 0              │ row 1              │ …
namespace parlor::simd {

template <typename V, CodeFormat Format, std::size_t Tokens>
class Tile {
public:
    PARLOR_INLINE Tile(const Inputs& inputs, std::size_t firstToken) {
        PARLOR_UNROLL
        for (std::size_t token = 0; token < Tokens; ++token)
            inputs_[token] = reinterpret_cast<const InputBlock*>(inputs.data + (firstToken + token) * inputs.stride);
    }

    PARLOR_INLINE void addRun(const Factors<V, Format>& factors, const auto& readCodes) {
        PARLOR_UNROLL
        for (std::size_t group = 0; group < groups; ++group)
            addGroup(group, factors, readCodes);
        PARLOR_UNROLL
        for (std::size_t token = 0; token < Tokens; ++token)
            ++inputs_[token];
    }

    typename V::Floats sums[Tokens][2] = {};

private:
    using Ints = typename V::Ints;
    static constexpr std::size_t groups = InputBlock::size / Format.groupSize;
    static constexpr std::size_t steps = runSteps / groups;
    using Dot = typename V::template ByteDot<Format>;

    PARLOR_INLINE std::int32_t negatedSum(std::size_t token, std::size_t group) const {
        return groups == 1 ? inputs_[token]->negatedSum : inputs_[token]->negatedHalves[group];
    }

    PARLOR_INLINE auto inputsOf(std::size_t token, std::size_t step) const {
        if constexpr (requires { typename V::StepInputs; })
            return V::inputsOfStep(inputs_[token]->codes, step);
        else
            return broadcast<Ints>(load<std::int32_t>(inputs_[token]->codes + 4 * step));
    }

    PARLOR_INLINE float total(std::size_t token, std::size_t group) const {
        const InputBlock& input = *inputs_[token];
        if constexpr (groups == 1)
            return input.total;
        return group == 0 ? input.firstHalfTotal : input.total - input.firstHalfTotal;
    }

    /// What is left of a weight beside scale × (code − Dot::zero).
    PARLOR_INLINE static auto offset(const Factors<V, Format>& factors, std::size_t group, std::size_t side) {
        if constexpr (Dot::zero == Format.zero)
            return factors.offset(group, side);
        return factors.offset(group, side) + factors.scale(group, side) * float{Dot::zero - Format.zero};
    }

    PARLOR_INLINE void addGroup(std::size_t group, const Factors<V, Format>& factors, const auto& readCodes) {
        Ints dots[Tokens][2];
        PARLOR_UNROLL
        for (std::size_t token = 0; token < Tokens; ++token)
            dots[token][0] = dots[token][1] = Dot::begin(negatedSum(token, group));

        PARLOR_UNROLL
        for (std::size_t step = group * steps; step < (group + 1) * steps; ++step) {
            typename V::Words codes[2];
            readCodes(step, codes);
            const auto first = Dot::prepare(codes[0]);
            const auto second = Dot::prepare(codes[1]);
            PARLOR_UNROLL
            for (std::size_t token = 0; token < Tokens; ++token) {
                const auto four = inputsOf(token, step);
                dots[token][0] = Dot::add(dots[token][0], first, four);
                dots[token][1] = Dot::add(dots[token][1], second, four);
            }
        }

        PARLOR_UNROLL
        for (std::size_t token = 0; token < Tokens; ++token) {
            PARLOR_UNROLL
            for (std::size_t side = 0; side < 2; ++side) {
                const auto dot = toFloats<V>(Dot::end(dots[token][side]));
                sums[token][side] += dot * (factors.scale(group, side) * inputs_[token]->scale);
                if constexpr (Format.hasOffset)
                    sums[token][side] += offset(factors, group, side) * total(token, group);
            }
        }
    }

    const InputBlock* inputs_[Tokens];
};

/// A short batch unpacks the weights in registers, on their way from memory.
template <typename V, typename Layout, std::size_t Tokens>
[[gnu::noinline]] void multiplyPacked(const Matrix& panel, const Inputs& inputs, const Outputs& outputs) {
    Tile<V, Layout::format, Tokens> tile(inputs, 0);
    forEachRun<V, Layout>(panel, [&](const auto& factors, const auto& readCodes)
                                     PARLOR_INLINE_LAMBDA { tile.addRun(factors, readCodes); });
    emitTile<V>(tile.sums, panel.rows, outputs, 0);
}

/// The first tile of a longer batch does the same, and leaves the weights unpacked for the others.
template <typename V, typename Layout>
[[gnu::noinline]] void multiplyAndExpand(const Matrix& panel, const Inputs& inputs, const Outputs& outputs,
                                         ExpandedRun<V, Layout::format>* runs) {
    Tile<V, Layout::format, V::packedTokens> tile(inputs, 0);
    forEachRun<V, Layout>(panel, [&](const auto& factors, const auto& readCodes) PARLOR_INLINE_LAMBDA {
        tile.addRun(factors, [&](std::size_t step, typename V::Words(&codes)[2]) PARLOR_INLINE_LAMBDA {
            readCodes(step, codes);
            runs->codes[step][0] = codes[0];
            runs->codes[step][1] = codes[1];
        });
        runs++->factors = factors;
    });
    emitTile<V>(tile.sums, panel.rows, outputs, 0);
}

/// Of the next panel, for each run of each tile: memory then works while the arithmetic does.
inline constexpr std::size_t bytesFetchedInRun = 2 * cacheLine;

template <typename V, CodeFormat Format, std::size_t Tokens>
[[gnu::noinline]] void multiplyExpanded(const Matrix& panel, const ExpandedRun<V, Format>* runs, const Inputs& inputs,
                                        std::size_t firstToken, const Outputs& outputs, const std::byte* upcoming) {
    Tile<V, Format, Tokens> tile(inputs, firstToken);
    prefetchTile<V, Tokens>(outputs, firstToken);
    for (const auto* end = runs + panel.columns / InputBlock::size; runs != end; ++runs) {
        prefetch<bytesFetchedInRun>(upcoming);
        upcoming += bytesFetchedInRun;
        tile.addRun(runs->factors, [&](std::size_t step, typename V::Words(&codes)[2]) PARLOR_INLINE_LAMBDA {
            codes[0] = runs->codes[step][0];
            codes[1] = runs->codes[step][1];
        });
    }
    emitTile<V>(tile.sums, panel.rows, outputs, firstToken);
}

template <typename V, typename Layout>
void multiplyQuantized(const Matrix& weights, const Inputs& inputs, const Outputs& outputs, std::byte* scratch) {
    constexpr std::size_t packedTokens = Layout::hasShortBatchKernels ? V::packedTokens : 1;
    const std::size_t panelBytes = Layout::bytesOf(weights.columns);
    for (std::size_t top = 0; top < weights.rows; top += panelRows<V>) {
        const Matrix panel = packedPanel<V, Layout>(weights, top, scratch + 64 * weights.columns);
        const Outputs panelOutputs{outputs.data + top, outputs.stride, outputs.accumulate};

        if (inputs.tokens <= packedTokens) {
            withConstant<packedTokens>(inputs.tokens, [&]<std::size_t Tokens>() {
                multiplyPacked<V, Layout, Tokens>(panel, inputs, panelOutputs);
            });
            continue;
        }
        auto* runs = reinterpret_cast<ExpandedRun<V, Layout::format>*>(scratch);
        constexpr std::size_t done = Layout::hasShortBatchKernels ? packedTokens : 0;
        if constexpr (done > 0)
            multiplyAndExpand<V, Layout>(panel, inputs, panelOutputs, runs);
        else
            expand<V, Layout>(panel, runs);
        const std::byte* const nextPanel = weights.data + (top / panelRows<V> + 1) * panelBytes;
        const std::size_t bytesFetchedInTile = weights.columns / InputBlock::size * bytesFetchedInRun;
        for (std::size_t token = done; token < inputs.tokens; token += V::tileTokens)
            withConstant<V::tileTokens>(inputs.tokens - token, [&]<std::size_t Tokens>() {
                const std::size_t fetched = smaller((token - done) / V::tileTokens * bytesFetchedInTile, panelBytes);
                multiplyExpanded<V, Layout::format, Tokens>(panel, runs, inputs, token, panelOutputs,
                                                            nextPanel + fetched);
            });
    }
}

} // namespace parlor::simd
