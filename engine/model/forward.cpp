#include "engine/model/forward.h"

#include <algorithm>
#include <cmath>

namespace parlor {
namespace {

std::vector<std::unique_ptr<LayerCache>> makeLayerCaches(const Model& model, const CacheOptions& options) {
    std::vector<std::unique_ptr<LayerCache>> caches;
    caches.reserve(model.layers.size());
    for (const Layer& layer : model.layers)
        caches.push_back(layer.mixer->makeCache(options));
    return caches;
}

void embed(const Model& model, Workspace& workspace, std::span<const Token> tokens, const Rows& hidden) {
    workspace.forEachToken(tokens.size(), [&](std::size_t token, std::size_t) {
        decodeRow(model.embedding, tokens[token], 0, hidden.width, hidden[token].data());
        for (float& value : hidden[token])
            value *= model.spec.embeddingScale;
    });
}

/// hidden += scale × normAfter(block(normBefore(input)))
template <typename Block>
void addResidual(Workspace& workspace, const NormsAround& norms, float scale, const Rows& input, const Rows& hidden,
                 const Block& block) {
    const Source source{input, norms.before ? &*norms.before : nullptr};
    if (!norms.after && scale == 1) {
        block(source, hidden.accumulate());
        return;
    }
    const Workspace::Scope scope(workspace);
    const Rows change = workspace.takeRows(hidden.tokens, hidden.width);
    block(source, change.overwrite());
    workspace.forEachToken(hidden.tokens, [&](std::size_t token, std::size_t) {
        if (norms.after)
            norms.after->apply(change[token], change[token].data());
        for (std::size_t i = 0; i < hidden.width; ++i)
            hidden[token][i] += scale * change[token][i];
    });
}

void runLayer(const Layer& layer, float residualScale, const MixerPass& pass, const Rows& hidden) {
    Workspace& workspace = pass.workspace;
    const Rows kept = hidden.last(pass.outputTokens);
    addResidual(workspace, layer.mixerNorms, residualScale, hidden, kept,
                [&](const Source& source, const Outputs& outputs) { layer.mixer->run(pass, source, outputs); });
    if (kept.tokens == 0)
        return;
    addResidual(workspace, layer.denseNorms, residualScale, kept, kept,
                [&](const Source& source, const Outputs& outputs) { layer.dense.run(workspace, source, outputs); });
}

void computeLogits(const Model& model, Workspace& workspace, const Rows& hidden, std::span<float> logits) {
    const ModelSpec& spec = model.spec;
    multiply(workspace, model.output, Source{hidden, &model.finalNorm}, {logits.data(), spec.vocabulary});
    if (spec.logitScale == 1 && spec.logitSoftCap == 0)
        return;
    constexpr std::size_t chunk = 4096;
    workspace.pool().forEach(divideUp(logits.size(), chunk), [&](std::size_t task, std::size_t) {
        for (float& logit : logits.subspan(task * chunk, std::min(chunk, logits.size() - task * chunk))) {
            logit *= spec.logitScale;
            if (spec.logitSoftCap > 0)
                logit = spec.logitSoftCap * std::tanh(logit / spec.logitSoftCap);
        }
    });
}

} // namespace

Sequence::Sequence(const Model& model, const CacheOptions& options) : cache(makeLayerCaches(model, options), options) {
    const auto& layers = model.spec.layers;
    for (const LayerSpec& layer : layers) {
        const auto& firstAlike = *std::ranges::find(layers, layer.rope, &LayerSpec::rope);
        if (!layer.rope)
            layerRotations_.push_back(nullptr);
        else if (&firstAlike != &layer)
            layerRotations_.push_back(layerRotations_[&firstAlike - layers.data()]);
        else
            layerRotations_.push_back(rotations_.emplace_back(std::make_unique<Rotations>(*layer.rope, options)).get());
    }
}

std::size_t Sequence::cacheBytes(const Model& model, const CacheOptions& options) {
    std::size_t bytes = 0;
    for (const Layer& layer : model.layers)
        bytes += layer.mixer->cacheBytes(options);
    return bytes;
}

Interval Sequence::stage(Workspace& workspace, std::size_t tokens) {
    const Interval positions = cache.stage(tokens);
    for (const auto& rotations : rotations_)
        rotations->prepare(workspace, positions);
    return positions;
}

bool forward(const Model& model, Sequence& sequence, Workspace& workspace, const Batch& batch,
             const std::stop_token& stop) {
    const Workspace::Scope scope(workspace);
    const std::size_t tokens = batch.tokens.size();
    const std::size_t logitRows = batch.logits.size() / model.spec.vocabulary;
    const Interval positions = sequence.stage(workspace, tokens);

    const Rows hidden = workspace.takeRows(tokens, model.spec.width);
    embed(model, workspace, batch.tokens, hidden);
    for (std::size_t index = 0; index < model.layers.size(); ++index) {
        if (stop.stop_requested())
            return false;
        // What leaves the last layer matters only where logits are wanted.
        const std::size_t outputTokens = index + 1 < model.layers.size() ? tokens : logitRows;
        runLayer(model.layers[index], model.spec.residualScale,
                 {workspace, sequence.cache.layer(index), sequence.rotationsFor(index), positions, outputTokens},
                 hidden);
    }
    if (logitRows > 0)
        computeLogits(model, workspace, hidden.last(logitRows), batch.logits);
    return true;
}

} // namespace parlor
