#include "engine/cpu/cpu_device.h"
#include "engine/cpu/mixing/delta_rule.h"
#include "engine/cpu/mixing/recurrent_cache.h"
#include "engine/cpu/mixing/scan_inputs.h"

#include <algorithm>
#include <cmath>

namespace parlor {
namespace {

void scaleToLength(const Kernels& kernels, std::span<float> values, float length) {
    const float factor = length / std::sqrt(kernels.sumOfSquares(values.data(), values.size()) + 1e-6F);
    kernels.scale(values.data(), values.size(), factor, nullptr, values.data(), false);
}

/// Writes the state after the projected tokens. Their results take the place of the gates.
void advanceDeltaRule(Workspace& workspace, const GatedDeltaRule& weights, RecurrentCache& cache,
                      const Rows& projected) {
    const Workspace::Scope scope(workspace);
    const GatedDeltaSpec& spec = weights.spec;
    const Kernels& kernels = workspace.kernels;
    const std::size_t tokens = projected.tokens;
    const Rows unmixed = projected.columns(0, spec.convolvedWidth());
    const Rows results = projected.columns(unmixed.width, spec.valueHeads * spec.valueWidth); // Their gates, so far.
    const Rows logits = projected.columns(unmixed.width + results.width, 2 * spec.valueHeads);

    const std::size_t stride = roundUp(spec.valueWidth, cacheRowMultiple);
    const std::size_t matrixSize = spec.keyWidth * stride;
    const Convolved convolved{weights.convolution, unmixed, cache.before().subspan(spec.valueHeads * matrixSize)};
    const std::size_t sharers = spec.valueHeads / spec.keyHeads;
    const Rows rooms = workspace.takeForWorkers(DeltaRule::roomFor(spec.keyWidth, stride));

    // A task does all of a head's work, convolution too, so that none of it is left to one thread.
    workspace.pool().forEach(spec.valueHeads, [&](std::size_t head, std::size_t worker) {
        const std::size_t keyHead = spec.keyHeadsRepeat ? head % spec.keyHeads : head / sharers;
        const auto channels = [](std::size_t first, std::size_t count) { return Interval{first, first + count}; };
        const Interval queries = channels(keyHead * spec.keyWidth, spec.keyWidth);
        const Interval keys = channels((spec.keyHeads + keyHead) * spec.keyWidth, spec.keyWidth);
        const Interval values = channels(2 * spec.keyHeads * spec.keyWidth + head * spec.valueWidth, spec.valueWidth);
        const Rows gates = results.columns(head * spec.valueWidth, spec.valueWidth);
        const auto mix = [&](Interval some, std::size_t token, std::span<float> mixed) {
            unmixed.columns(some.begin, some.size()).prefetch(token + 2);
            convolved.apply(kernels, token, some, mixed.data());
            kernels.gate(Activation::Silu, mixed.data(), nullptr, mixed.size());
            return mixed;
        };

        const DeltaRule rule(kernels, spec.keyWidth, spec.valueWidth, stride, rooms[worker].data(),
                             workspace.scratch(worker));
        const float* before = cache.before().data() + head * matrixSize;
        float* after = cache.after().data() + head * matrixSize;
        for (std::size_t first = 0; first < tokens; first += DeltaRule::chunkTokens, before = after) {
            DeltaRule::Chunk chunk = rule.open(std::min(DeltaRule::chunkTokens, tokens - first));
            for (std::size_t t = 0; t < chunk.keys.tokens; ++t) {
                scaleToLength(kernels, mix(queries, first + t, chunk.queries[t]),
                              1 / std::sqrt(static_cast<float>(spec.keyWidth)));
                scaleToLength(kernels, mix(keys, first + t, chunk.keys[t]), 1);
                mix(values, first + t, chunk.values[t]);
                gates.prefetch(first + t);
                const auto logit = logits[first + t];
                chunk.betas[t] = 1 / (1 + std::exp(-logit[head]));
                chunk.alphas[t] =
                    std::exp(floatsOf(weights.decayRates)[head] *
                             softplus(logit[spec.valueHeads + head] + floatsOf(weights.decayBiases)[head]));
            }
            const Rows ungated = rule.advance(chunk, before, after);
            for (std::size_t t = 0; t < ungated.tokens; ++t) {
                normalize(kernels, weights.resultNorm, ungated[t].data(), ungated[t].data());
                kernels.gate(Activation::Silu, gates[first + t].data(), ungated[t].data(), spec.valueWidth);
            }
        }

        const auto nextHistory = cache.after().last(convolved.history.size());
        convolved.remember(values, nextHistory);
        if (const bool isFirstSharer = spec.keyHeadsRepeat ? head == keyHead : head % sharers == 0; isFirstSharer)
            for (const Interval some : {queries, keys})
                convolved.remember(some, nextHistory);
    });
}

} // namespace

Tensor CpuDevice::convolve(const Convolution& convolution, const Tensor& inputs, Sequences sequences) {
    const Tensor results = makeTensor(inputs.rows, inputs.width);
    const auto rememberInputs = [&convolution](RecurrentCache& cache, const Rows& rows) {
        Convolved{convolution, rows, cache.before()}.remember({0, rows.width}, cache.after());
    };
    for (const SequenceRows& sequence : sequences) {
        auto& cache = static_cast<RecurrentCache&>(*sequence.cache);
        const Convolved convolved{convolution, rowsOf(inputs.slice(sequence.rows)), cache.before()};
        cache.stage(convolved.inputs, sequence.isDraft, rememberInputs);
        workspace_.forEachToken(sequence.rows.size(), [&](std::size_t token, std::size_t) {
            convolved.apply(kernels(), token, {0, inputs.width}, rowsOf(results)[sequence.rows.begin + token].data());
        });
        rememberInputs(cache, convolved.inputs);
    }
    return results;
}

Tensor CpuDevice::scan(const GatedDeltaRule& rule, const Tensor& inputs, Sequences sequences) {
    const auto advance = [this, &rule](RecurrentCache& cache, const Rows& rows) {
        advanceDeltaRule(workspace_, rule, cache, rows);
    };
    for (const SequenceRows& sequence : sequences) {
        auto& cache = static_cast<RecurrentCache&>(*sequence.cache);
        const Rows rows = rowsOf(inputs.slice(sequence.rows));
        cache.stage(rows, sequence.isDraft, advance);
        advance(cache, rows);
    }
    return inputs.columns(rule.spec.convolvedWidth(), rule.spec.valueHeads * rule.spec.valueWidth);
}

} // namespace parlor
