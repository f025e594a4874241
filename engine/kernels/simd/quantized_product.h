#pragma once

#include "engine/kernels/packing.h"
#include "engine/kernels/simd/layouts.h"

/// Quantised weights times 8-bit activations.
///
/// A register tile is a panel's rows, two vectors wide, by a few tokens. Each lane sums one row, so nothing is ever
/// summed across lanes: a step multiplies four codes of every row by the same four activations, broadcast.
///
///     codes   │ row 0: w0 w1 w2 w3 │ row 1: w0 w1 w2 w3 │ …
///     inputs  │        a0 a1 a2 a3 │        a0 a1 a2 a3 │ …
///     sums    │ row 0              │ row 1              │ …
namespace parlor::simd {

/// Up to this many tokens, unpacking the weights for each tile costs less than expanding them once.
inline constexpr std::size_t shortBatch = 8;

/// Fetches one step's share of the weights to come. Panels follow one another, so this runs on into the next.
template <typename Layout>
PARLOR_INLINE void prefetchStep(const std::byte* block, std::size_t run, std::size_t step) {
    constexpr std::size_t runBytes = Layout::bytes / Layout::runs;
    constexpr std::size_t lines = (runBytes + cacheLine - 1) / cacheLine;
    PARLOR_UNROLL
    for (std::size_t line = step * lines / 8; line < (step + 1) * lines / 8; ++line)
        prefetch<cacheLine>(block + prefetchDistance + run * runBytes + line * cacheLine);
}

/// Adds one group of a run to a tile's sums.
template <typename V, bool Prefetch, typename Layout, std::size_t Tokens>
PARLOR_INLINE void addGroup(const Layout (&sides)[2], std::size_t run, std::size_t part,
                            const InputBlock* const (&inputs)[Tokens], typename V::Floats (&sums)[Tokens][2]) {
    using Ints = typename V::Ints;
    constexpr CodeFormat format = Layout::format;
    constexpr std::size_t parts = InputBlock::size / format.groupSize;
    constexpr std::size_t steps = format.groupSize / 4;
    using Dot = typename V::template ByteDot<format.bits, steps>;

    // Σ (code − zero) × a = Σ code × a − zero × Σ a
    const auto negatedSum = [&](std::size_t token) {
        return broadcast<Ints>(parts == 1 ? inputs[token]->negatedSum : inputs[token]->negatedHalves[part]);
    };
    Ints dots[Tokens][2];
    PARLOR_UNROLL
    for (std::size_t token = 0; token < Tokens; ++token)
        dots[token][0] = dots[token][1] = Dot::begin(negatedSum(token) * format.zero);

    PARLOR_UNROLL
    for (std::size_t step = part * steps; step < (part + 1) * steps; ++step) {
        if constexpr (Prefetch)
            prefetchStep<Layout>(sides[0].data, run, step);
        const auto first = Dot::prepare(sides[0].codes(run, step));
        const auto second = Dot::prepare(sides[1].codes(run, step));
        PARLOR_UNROLL
        for (std::size_t token = 0; token < Tokens; ++token) {
            const auto four = broadcast<Ints>(load<std::int32_t>(inputs[token]->codes + 4 * step));
            dots[token][0] = Dot::add(dots[token][0], first, four);
            dots[token][1] = Dot::add(dots[token][1], second, four);
        }
    }

    PARLOR_UNROLL
    for (std::size_t side = 0; side < 2; ++side) {
        const auto scale = sides[side].scale(run * parts + part);
        PARLOR_UNROLL
        for (std::size_t token = 0; token < Tokens; ++token) {
            const auto dot = toFloats<V>(Dot::end(dots[token][side], negatedSum(token) * format.zero));
            sums[token][side] += dot * (scale * inputs[token]->scale);
        }
        if constexpr (format.hasOffset) {
            const auto offset = sides[side].offset(run * parts + part);
            PARLOR_UNROLL
            for (std::size_t token = 0; token < Tokens; ++token)
                sums[token][side] += offset * (parts == 1 ? inputs[token]->total
                                                          : -inputs[token]->scale *
                                                                static_cast<float>(inputs[token]->negatedHalves[part]));
        }
    }
}

template <typename V, typename Layout, std::size_t Tokens, bool Prefetch>
[[gnu::noinline]] void multiplyTile(const Matrix& panel, const Inputs& inputs, std::size_t firstToken,
                                    const Outputs& outputs) {
    typename V::Floats sums[Tokens][2] = {};
    const InputBlock* input[Tokens];
    PARLOR_UNROLL
    for (std::size_t token = 0; token < Tokens; ++token)
        input[token] = reinterpret_cast<const InputBlock*>(inputs.data + (firstToken + token) * inputs.stride);

    const std::byte* const end = panel.data + panel.columns / Layout::Block::size * Layout::bytes;
    for (const std::byte* block = panel.data; block != end; block += Layout::bytes) {
        const Layout sides[2] = {{{block, 0}}, {{block, V::lanes}}};
        const auto addRun = [&](std::size_t run) __attribute__((always_inline)) {
            PARLOR_UNROLL
            for (std::size_t part = 0; part < InputBlock::size / Layout::format.groupSize; ++part)
                addGroup<V, Prefetch>(sides, run, part, input, sums);
            PARLOR_UNROLL
            for (std::size_t token = 0; token < Tokens; ++token)
                ++input[token];
            // Keeps the compiler from holding a word for a later run, which spills registers.
            asm volatile("" ::: "memory");
        };
        // Unpacking bounds a lone token, and is cheaper where each run's shifts are constants.
        if constexpr (Tokens == 1) {
            PARLOR_UNROLL
            for (std::size_t run = 0; run < Layout::runs; ++run)
                addRun(run);
        } else {
#pragma GCC unroll 2
            for (std::size_t run = 0; run < Layout::runs; ++run)
                addRun(run);
        }
    }
    emitTile<V>(sums, panel.rows, outputs, firstToken);
}

template <typename V, typename Layout, std::size_t MostTokens, bool Prefetch>
void multiplyPanel(const Matrix& panel, const Inputs& inputs, const Outputs& outputs) {
    for (std::size_t token = 0; token < inputs.tokens; token += MostTokens)
        withConstant<MostTokens>(inputs.tokens - token, [&]<std::size_t Tokens>() {
            multiplyTile<V, Layout, Tokens, Prefetch>(panel, inputs, token, outputs);
        });
}

/// Rewrites a panel in the expanded layout.
template <typename V, typename Layout>
void expand(const Matrix& panel, std::byte* expanded) {
    constexpr std::size_t groups = InputBlock::size / Layout::format.groupSize;
    const auto append = [&](auto first, auto second) {
        store(expanded, first);
        store(expanded + sizeof first, second);
        expanded += 2 * sizeof first;
    };
    const std::byte* const end = panel.data + panel.columns / Layout::Block::size * Layout::bytes;
    for (const std::byte* block = panel.data; block != end; block += Layout::bytes) {
        const Layout first{{block, 0}};
        const Layout second{{block, V::lanes}};
        for (std::size_t run = 0; run < Layout::runs; ++run) {
            PARLOR_UNROLL
            for (std::size_t step = 0; step < 8; ++step) {
                prefetchStep<Layout>(block, run, step);
                append(first.codes(run, step), second.codes(run, step));
            }
            for (std::size_t group = run * groups; group < (run + 1) * groups; ++group)
                append(first.scale(group), second.scale(group));
            if constexpr (Layout::format.hasOffset)
                for (std::size_t group = run * groups; group < (run + 1) * groups; ++group)
                    append(first.offset(group), second.offset(group));
        }
    }
}

template <typename V, typename Layout>
void multiplyQuantized(const Matrix& weights, const Inputs& inputs, const Outputs& outputs, std::byte* scratch) {
    for (std::size_t top = 0; top < weights.rows; top += panelRows<V>) {
        Matrix panel = sliceRows(weights, top, smaller(panelRows<V>, weights.rows - top));
        if (panel.panelRows == 0)
            panel = pack(panel, panelRows<V>, scratch + 64 * weights.columns);
        const Outputs panelOutputs{outputs.data + top, outputs.stride, outputs.accumulate};

        if (inputs.tokens <= shortBatch) {
            multiplyPanel<V, Layout, V::directTokens, true>(panel, inputs, panelOutputs);
        } else {
            expand<V, Layout>(panel, scratch);
            panel.data = scratch;
            multiplyPanel<V, LayoutExpanded<V, Layout::format>, V::tileTokens, false>(panel, inputs, panelOutputs);
        }
    }
}

} // namespace parlor::simd
