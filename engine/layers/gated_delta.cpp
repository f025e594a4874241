#include "engine/layers/gated_delta.h"

#include "engine/layers/delta_rule.h"

#include <algorithm>
#include <cmath>

namespace parlor {
namespace {

float softplus(float x) {
    return x > 20 ? x : std::log1p(std::exp(x));
}

void scaleToLength(const Kernels& kernels, std::span<float> values, float length) {
    const float factor = length / std::sqrt(kernels.sumOfSquares(values.data(), values.size()) + 1e-6F);
    kernels.scale(values.data(), values.size(), factor, nullptr, values.data(), false);
}

} // namespace

std::size_t GatedDelta::matrixSize() const {
    return spec.keyWidth * roundUp(spec.valueWidth, TileProduct::columnMultiple);
}

std::unique_ptr<LayerCache> GatedDelta::makeCache(const CacheOptions& options) const {
    return std::make_unique<RecurrentCache>(stateSize(), options);
}

std::size_t GatedDelta::cacheBytes(const CacheOptions& /*options*/) const {
    return RecurrentCache::bytesFor(stateSize());
}

void GatedDelta::run(const MixerPass& pass, const Source& source, const Outputs& outputs) const {
    Workspace& workspace = pass.workspace;
    const Workspace::Scope scope(workspace, "gated delta");
    auto& cache = static_cast<RecurrentCache&>(pass.cache);
    const Rows projected = multiply(workspace, input, source);
    if (pass.isDraft)
        projected.copyTo(cache.draftInputs());
    const Rows results = advance(workspace, cache, projected);
    if (pass.outputTokens > 0)
        multiply(workspace, output, Source{results.last(pass.outputTokens)}, outputs);
}

void GatedDelta::shorten(Workspace& workspace, LayerCache& cache, std::size_t tokens) const {
    const Workspace::Scope scope(workspace, "gated delta");
    auto& state = static_cast<RecurrentCache&>(cache);
    advance(workspace, state, {state.draftInputs().data(), tokens, input.rows(), input.rows()});
}

Rows GatedDelta::advance(Workspace& workspace, RecurrentCache& cache, const Rows& projected) const {
    const Kernels& kernels = workspace.kernels;
    const std::size_t tokens = projected.tokens;
    const Rows unmixed = projected.columns(0, spec.convolvedWidth());
    const Rows results = projected.columns(unmixed.width, spec.valueHeads * spec.valueWidth); // Their gates, so far.
    const Rows logits = projected.columns(unmixed.width + results.width, 2 * spec.valueHeads);

    const auto history = cache.before().last(convolution.historySize());
    const std::size_t stride = matrixSize() / spec.keyWidth;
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
            convolution.apply(kernels, unmixed, history, token, some, mixed.data());
            kernels.gate(Activation::Silu, mixed.data(), nullptr, mixed.size());
            return mixed;
        };

        const DeltaRule rule(kernels, spec.keyWidth, spec.valueWidth, stride, rooms[worker].data(),
                             workspace.scratch(worker));
        const float* before = cache.before().data() + head * matrixSize();
        float* after = cache.after().data() + head * matrixSize();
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
                    std::exp(decayRates[head] * softplus(logit[spec.valueHeads + head] + decayBiases[head]));
            }
            const Rows ungated = rule.advance(chunk, before, after);
            for (std::size_t t = 0; t < ungated.tokens; ++t) {
                resultNorm.apply(kernels, ungated[t], ungated[t].data());
                kernels.gate(Activation::Silu, gates[first + t].data(), ungated[t].data(), spec.valueWidth);
            }
        }

        const auto nextHistory = cache.after().last(history.size());
        convolution.remember(unmixed, history, values, nextHistory);
        if (const bool isFirstSharer = spec.keyHeadsRepeat ? head == keyHead : head % sharers == 0; isFirstSharer)
            for (const Interval some : {queries, keys})
                convolution.remember(unmixed, history, some, nextHistory);
    });
    return results;
}

} // namespace parlor
