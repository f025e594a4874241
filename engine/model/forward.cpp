#include "engine/model/forward.h"

#include <algorithm>

namespace parlor {
namespace {

/// target = factor × normAfter(block(normBefore(input)))
template <typename Block>
void runBlock(Device& device, const NormsAround& norms, float factor, const Tensor& input, const Target& target,
              const Block& block) {
    const Source source{input, norms.before ? &*norms.before : nullptr};
    if (!norms.after && factor == 1) {
        block(source, target);
        return;
    }
    const Device::Scope scope(device);
    const Tensor change = device.makeTensor(target.tensor.rows, target.tensor.width);
    block(source, into(change));
    device.scale({change, norms.after ? &*norms.after : nullptr}, factor, target);
}

void runFeedForward(Device& device, const Layer& layer, const Source& source, const Target& target) {
    const auto dense = [&](const Source& from, const Target& to) { device.feedForward(*layer.dense, from, to); };
    const auto experts = [&](const Source& from, const Target& to) { layer.experts->run(device, from, to); };
    if (!layer.experts || !layer.dense) {
        layer.dense ? dense(source, target) : experts(source, target);
        return;
    }
    // A norm follows their sum, so the target is never the source's own tensor.
    runBlock(device, layer.denseNorms, 1, source.tensor, target, dense);
    runBlock(device, layer.expertNorms, 1, source.tensor, addedTo(target.tensor), experts);
}

/// `kept` are the rows of `hidden` that go on to the next layer.
void runLayer(const Layer& layer, float residualScale, const MixerPass& pass, const Tensor& hidden, const Tensor& kept,
              const Tensor& ownEmbedding) {
    Device& device = pass.device;
    if (layer.mixer)
        runBlock(device, layer.mixerNorms, residualScale, hidden, addedTo(kept),
                 [&](const Source& source, const Target& target) { layer.mixer->run(pass, source, target); });
    if (kept.rows == 0)
        return;
    if (layer.dense || layer.experts)
        runBlock(device, layer.feedForwardNorms, residualScale, kept, addedTo(kept),
                 [&](const Source& source, const Target& target) { runFeedForward(device, layer, source, target); });
    if (const auto& gate = layer.embeddingGate)
        runBlock(device, layer.embeddingGateNorms, residualScale, kept, addedTo(kept),
                 [&](const Source& source, const Target& target) { gate->run(device, source, ownEmbedding, target); });
    if (layer.outputScale != 1)
        device.scale({kept}, layer.outputScale, into(kept));
}

struct Embeddings {
    Tensor hidden;
    Tensor ofLayers; ///< Each layer's own, side by side.
};

/// A prediction head's first rows.
Tensor join(const Model& head, const Joint& joint, Device& device, std::span<const Token> tokens,
            std::span<const float> mainRows) {
    const std::size_t width = head.spec.finalWidth();
    const Tensor rows = device.makeTensor(tokens.size(), width);
    device.write(mainRows, rows);
    const Tensor both = device.makeTensor(tokens.size(), 2 * width);
    device.scale({device.lookUp(head.embedding, tokens), joint.embeddingNorm ? &*joint.embeddingNorm : nullptr},
                 head.spec.embeddingScale, into(both.columns(0, width)));
    device.scale({rows, joint.rowNorm ? &*joint.rowNorm : nullptr}, 1, into(both.columnsFrom(width)));
    return device.product(joint.input, {both});
}

Embeddings embed(const Model& model, Device& device, std::span<const Token> tokens, std::span<const float> earlier) {
    if (model.joint)
        return {join(model, *model.joint, device, tokens, earlier), {}};
    // The layers' embeddings are made from the tokens', so even a later stage needs those.
    const bool looksUp = earlier.empty() || model.layerEmbeddings;
    const Tensor hidden =
        looksUp ? device.lookUp(model.embedding, tokens) : device.makeTensor(tokens.size(), model.spec.width);
    if (looksUp && (model.embeddingNorm || model.spec.embeddingScale != 1))
        device.scale({hidden, model.embeddingNorm ? &*model.embeddingNorm : nullptr}, model.spec.embeddingScale,
                     into(hidden));
    const Tensor ofLayers = model.layerEmbeddings ? model.layerEmbeddings->embed(device, tokens, hidden) : Tensor();
    if (!earlier.empty())
        device.write(earlier, hidden);
    return {hidden, ofLayers};
}

} // namespace

std::optional<Tensor> Forward::runLayers(std::span<const StagedSegment> segments, std::span<const float> earlier,
                                         const std::stop_token& stop) {
    const ModelSpec& spec = model_.spec;
    layOut(segments);
    auto [hidden, ofLayers] = embed(model_, device_, tokens_, earlier);
    for (std::size_t index = model_.held.begin; index < model_.held.end && hidden.rows > 0; ++index) {
        if (stop.stop_requested())
            return std::nullopt;
        inputs_ = outputs_;
        if (index == lastWithCache_)
            keepOnlyWantedRows(segments, true);
        const MixerPass pass = passFor(index, segments);
        const Tensor kept = pass.narrow(hidden);
        if (model_.layerEmbeddings)
            ofLayers = pass.narrow(ofLayers);
        runLayer(model_.layers[index], spec.residualScale, pass, hidden, kept,
                 ofLayers.columns(index * spec.layerEmbeddingWidth, spec.layerEmbeddingWidth));
        hidden = kept;
    }
    return hidden;
}

Tensor Forward::giveFinalRows(std::span<const StagedSegment> segments, const Tensor& hidden) {
    if (std::ranges::all_of(segments, [](const StagedSegment& segment) { return segment.finalRows.empty(); }))
        return hidden;
    const Tensor finalRows = device_.makeTensor(hidden.rows, model_.spec.finalWidth());
    if (model_.joint && model_.joint->output)
        device_.multiply(*model_.joint->output, {hidden, &model_.finalNorm}, into(finalRows));
    else
        device_.scale({hidden, &model_.finalNorm}, 1, into(finalRows));
    for (std::size_t index = 0; index < segments.size(); ++index) {
        const std::span<float> room = segments[index].finalRows;
        const std::size_t end = outputs_[index].rows.end;
        device_.read(finalRows.slice({end - room.size() / finalRows.width, end}), room);
    }
    inputs_ = outputs_;
    keepOnlyWantedRows(segments, false);
    return MixerPass{device_, {}, inputs_, outputs_}.narrow(hidden);
}

void Forward::computeLogits(const Tensor& hidden, std::span<float> logits, std::span<const Token> groups) const {
    device_.computeLogits(model_.output, {hidden, &model_.finalNorm},
                          {model_.spec.logitScale, model_.spec.logitSoftCap, groups}, logits);
}

Forward::Forward(const Model& model, Device& device)
    : model_(model), device_(device), lastWithCache_(model.spec.layers.size() - 1) {
    for (const LayerSpec& layer : model.spec.layers) {
        const auto known = std::ranges::find_if(ropes_, [&](const Rope* rope) { return *rope == layer.rope; });
        ropeIndex_.push_back(known - ropes_.begin());
        if (layer.rope && known == ropes_.end())
            ropes_.push_back(&*layer.rope);
    }
    while (lastWithCache_ > 0 && model.spec.layers[lastWithCache_].cacheOwner)
        --lastWithCache_;
}

std::unique_ptr<CacheStore> Forward::makeCaches(const CacheOptions& options) const {
    const std::vector<CacheShape> shapes = model_.spec.cacheShapes();
    std::vector<std::unique_ptr<CacheStore>> caches(shapes.size());
    for (std::size_t index = model_.held.begin; index < model_.held.end; ++index)
        caches[index] = device_.makeCache(shapes[index], options);
    return std::make_unique<CacheStores>(std::move(caches));
}

/// Gives each segment its rows, one segment after another, and each row its angles.
void Forward::layOut(std::span<const StagedSegment> segments) {
    // An assistant sees what the main model's last token saw, from one position further on.
    const std::size_t lead = model_.spec.readsMainCaches() ? 1 : 0;
    tokens_.clear();
    positions_.clear();
    outputs_.clear();
    for (const StagedSegment& segment : segments) {
        const std::size_t count = segment.tokens.size();
        outputs_.push_back({.rows = {tokens_.size(), tokens_.size() + count},
                            .position = segment.position,
                            .firstAngle = positions_.size(),
                            .sinksAngle = positions_.size() + count,
                            .isDraft = segment.isDraft});
        tokens_.insert(tokens_.end(), segment.tokens.begin(), segment.tokens.end());
        for (std::size_t token = 0; token < count; ++token)
            positions_.push_back({segment.position + token + lead, segment.isLong});
        positions_.push_back({segment.capacity - 1, segment.isLong});
    }
    rotations_.clear();
    for (const Rope* rope : ropes_)
        rotations_.push_back({device_.angles(*rope, positions_), rope->pairing});
}

void Forward::keepOnlyWantedRows(std::span<const StagedSegment> segments, bool withFinalRows) {
    for (std::size_t index = 0, row = 0; index < segments.size(); row = outputs_[index++].rows.end) {
        const std::size_t finalRows = withFinalRows ? segments[index].finalRows.size() / model_.spec.finalWidth() : 0;
        const std::size_t wanted = std::max(segments[index].logitRows, finalRows);
        SequenceRows& kept = outputs_[index];
        const std::size_t dropped = kept.rows.size() - wanted;
        kept.rows = {row, row + wanted};
        kept.position += dropped;
        kept.firstAngle += dropped;
    }
}

MixerPass Forward::passFor(std::size_t layer, std::span<const StagedSegment> segments) {
    const LayerSpec& spec = model_.spec.layers[layer];
    for (std::size_t index = 0; index < segments.size(); ++index)
        inputs_[index].cache = outputs_[index].cache =
            static_cast<CacheStores*>(segments[index].store)->part(spec.cacheOwner.value_or(layer));
    return {device_, spec.rope ? rotations_[ropeIndex_[layer]] : Rotation(), inputs_, outputs_};
}

} // namespace parlor
