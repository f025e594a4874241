#include "engine/model/forward.h"

#include <algorithm>
#include <cmath>

namespace parlor {
namespace {

std::vector<std::unique_ptr<LayerCache>> makeLayerCaches(const Model& model, const CacheOptions& options) {
    std::vector<std::unique_ptr<LayerCache>> caches;
    caches.reserve(model.layers.size());
    for (const Layer& layer : model.layers)
        caches.push_back(layer.mixer ? layer.mixer->makeCache(options) : nullptr);
    return caches;
}

void scale(Workspace& workspace, const Rows& rows, float factor) {
    if (factor != 1)
        workspace.forEachToken(rows.tokens, [&](std::size_t token, std::size_t) {
            for (float& value : rows[token])
                value *= factor;
        });
}

Rows embed(const Model& model, Workspace& workspace, std::span<const Token> tokens) {
    const Rows hidden = workspace.takeRows(tokens.size(), model.spec.width);
    workspace.forEachToken(tokens.size(), [&](std::size_t token, std::size_t) {
        workspace.kernels.readRow(model.embedding, tokens[token], hidden[token].data());
    });
    scale(workspace, hidden, model.spec.embeddingScale);
    return hidden;
}

/// hidden += factor × normAfter(block(normBefore(input)))
template <typename Block>
void addResidual(Workspace& workspace, const NormsAround& norms, float factor, const Rows& input, const Rows& hidden,
                 const Block& block) {
    const Source source{input, norms.before ? &*norms.before : nullptr};
    if (!norms.after && factor == 1) {
        block(source, hidden.accumulate());
        return;
    }
    const Workspace::Scope scope(workspace);
    const Rows change = workspace.takeRows(hidden.tokens, hidden.width);
    block(source, change.overwrite());
    workspace.forEachToken(hidden.tokens, [&](std::size_t token, std::size_t) {
        if (norms.after)
            norms.after->apply(workspace.kernels, change[token], change[token].data());
        for (std::size_t i = 0; i < hidden.width; ++i)
            hidden[token][i] += factor * change[token][i];
    });
}

void feedForward(Workspace& workspace, const Layer& layer, const Source& source, const Outputs& outputs) {
    const auto dense = [&](const Source& from, const Outputs& to) { layer.dense->run(workspace, from, to); };
    const auto experts = [&](const Source& from, const Outputs& to) { layer.experts->run(workspace, from, to); };
    if (!layer.experts || !layer.dense) {
        layer.dense ? dense(source, outputs) : experts(source, outputs);
        return;
    }
    // A norm follows their sum, so the outputs are never the hidden rows themselves.
    const Rows sums{outputs.data, source.rows.tokens, source.rows.width, outputs.stride};
    std::fill_n(sums.data, sums.tokens * sums.stride, 0.0F);
    addResidual(workspace, layer.denseNorms, 1, source.rows, sums, dense);
    addResidual(workspace, layer.expertNorms, 1, source.rows, sums, experts);
}

void runLayer(const Layer& layer, float residualScale, const MixerPass& pass, const Rows& hidden,
              const Rows& embedding) {
    Workspace& workspace = pass.workspace;
    const Rows kept = hidden.last(pass.outputTokens);
    addResidual(workspace, layer.mixerNorms, residualScale, hidden, kept,
                [&](const Source& source, const Outputs& outputs) { layer.mixer->run(pass, source, outputs); });
    if (kept.tokens == 0)
        return;
    addResidual(workspace, layer.feedForwardNorms, residualScale, kept, kept,
                [&](const Source& source, const Outputs& outputs) { feedForward(workspace, layer, source, outputs); });
    if (const auto& gate = layer.embeddingGate)
        addResidual(workspace, layer.embeddingGateNorms, residualScale, kept, kept,
                    [&](const Source& source, const Outputs& outputs) {
                        gate->run(workspace, source, embedding.last(kept.tokens), outputs);
                    });
    scale(workspace, kept, layer.outputScale);
}

/// From this layer on, a token whose logits are not wanted has nothing more to give.
std::size_t lastLayerWithCache(const ModelSpec& spec) {
    std::size_t index = spec.layers.size() - 1;
    while (spec.layers[index].cacheOwner)
        --index;
    return index;
}

struct Embeddings {
    Rows hidden;
    Rows ofLayers; ///< Each layer's own, side by side.
};

/// What enters the first layer that the model holds. `earlier` is the output of those before it, if any.
Embeddings embedBatch(const Model& model, Workspace& workspace, std::span<const Token> tokens,
                      std::span<const float> earlier) {
    const std::size_t width = model.spec.width;
    // The layers' embeddings are made from the tokens', so even a later host needs those.
    const Rows hidden = earlier.empty() || model.layerEmbeddings ? embed(model, workspace, tokens)
                                                                 : workspace.takeRows(tokens.size(), width);
    const Rows ofLayers = model.layerEmbeddings ? model.layerEmbeddings->embed(workspace, tokens, hidden) : Rows();
    for (std::size_t token = 0; token < earlier.size() / width; ++token)
        std::ranges::copy(earlier.subspan(token * width, width), hidden[token].begin());
    return {hidden, ofLayers};
}

/// Takes rows from the workspace.
std::optional<Rows> runLayers(const Model& model, Sequence& sequence, Workspace& workspace, const Batch& batch,
                              std::size_t logitRows, std::span<const float> earlier, const std::stop_token& stop) {
    const ModelSpec& spec = model.spec;
    const std::size_t lastToRemember = lastLayerWithCache(spec);
    const std::size_t end = sequence.stage(workspace, batch.tokens.size(), batch.isLong).end;

    auto [hidden, layerEmbeddings] = embedBatch(model, workspace, batch.tokens, earlier);
    for (std::size_t index = model.held.begin; index < model.held.end && hidden.tokens > 0; ++index) {
        if (stop.stop_requested())
            return std::nullopt;
        const MixerPass pass{.workspace = workspace,
                             .cache = sequence.cache.layer(spec.layers[index].cacheOwner.value_or(index)),
                             .rotations = sequence.rotationsFor(index),
                             .positions = {end - hidden.tokens, end},
                             .outputTokens = index < lastToRemember ? hidden.tokens : logitRows,
                             .isDraft = batch.isDraft};
        const auto start = PrefetchTuner::Clock::now();
        runLayer(model.layers[index], spec.residualScale, pass, hidden,
                 layerEmbeddings.columns(index * spec.layerEmbeddingWidth, spec.layerEmbeddingWidth));
        if (batch.tokens.size() == 1 && pass.outputTokens == 1)
            workspace.prefetchTuner.record(&model.layers[index], PrefetchTuner::Clock::now() - start);
        hidden = hidden.last(pass.outputTokens);
    }
    return hidden;
}

} // namespace

std::size_t longestShortSequence(const ModelSpec& spec) {
    for (const LayerSpec& layer : spec.layers)
        if (layer.rope && !layer.rope->longFrequencies.empty())
            return layer.rope->shortContext;
    return SIZE_MAX;
}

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
        bytes += layer.mixer ? layer.mixer->cacheBytes(options) : 0;
    return bytes;
}

Interval Sequence::stage(Workspace& workspace, std::size_t tokens, bool isLong) {
    const Interval positions = cache.stage(tokens);
    for (const auto& rotations : rotations_)
        rotations->prepare(workspace, positions, isLong);
    return positions;
}

bool forward(const Model& model, Sequence& sequence, Workspace& workspace, const Batch& batch,
             const std::stop_token& stop) {
    const Workspace::Scope scope(workspace);
    const std::size_t logitRows = batch.logits.size() / model.spec.vocabulary;
    const std::optional<Rows> hidden = runLayers(model, sequence, workspace, batch, logitRows, {}, stop);
    if (hidden && logitRows > 0)
        computeLogits(model, workspace, *hidden, batch.logits);
    return hidden.has_value();
}

bool forwardPart(const Model& model, Sequence& sequence, Workspace& workspace, const Batch& batch,
                 std::size_t logitRows, std::vector<float>& hidden, const std::stop_token& stop) {
    const Workspace::Scope scope(workspace);
    const std::optional<Rows> rows = runLayers(model, sequence, workspace, batch, logitRows, hidden, stop);
    if (rows)
        rows->copyTo(hidden);
    return rows.has_value();
}

void computeLogits(const Model& model, Workspace& workspace, const Rows& hidden, std::span<float> logits) {
    const Workspace::Scope scope(workspace, "logits");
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

void commit(const Model& model, Sequence& sequence, Workspace& workspace, std::size_t tokens) {
    if (tokens < sequence.cache.staged())
        for (std::size_t index = model.held.begin; index < model.held.end; ++index)
            if (!model.spec.layers[index].cacheOwner)
                model.layers[index].mixer->shorten(workspace, sequence.cache.layer(index), tokens);
    sequence.cache.commit(tokens);
}

} // namespace parlor
