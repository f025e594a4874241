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

Tensor embed(const Model& model, Device& device, std::span<const Token> tokens, std::span<const float> earlier) {
    if (model.joint)
        return join(model, *model.joint, device, tokens, earlier);
    // The layers' embeddings are made from the tokens', so even a later stage needs those.
    if (!earlier.empty() && !model.layerEmbeddings)
        return device.makeTensor(tokens.size(), model.spec.width);
    const Tensor hidden = device.lookUp(model.embedding, tokens);
    if (model.embeddingNorm || model.spec.embeddingScale != 1)
        device.scale({hidden, model.embeddingNorm ? &*model.embeddingNorm : nullptr}, model.spec.embeddingScale,
                     into(hidden));
    return hidden;
}

Interval overlapOf(Interval some, Interval others) {
    const std::size_t begin = std::max(some.begin, others.begin);
    return {begin, std::max(begin, std::min(some.end, others.end))};
}

bool seesWholePictures(const ModelSpec& spec, const LayerSpec& layer) {
    const auto* attention = std::get_if<AttentionSpec>(&layer.mixer);
    return spec.pictureView == PictureView::Whole ||
           (spec.pictureView == PictureView::WholeInWindows && attention != nullptr && attention->window > 0);
}

} // namespace

std::optional<Tensor> Forward::runLayers(std::span<const StagedSegment> segments, std::span<const float> earlier,
                                         const std::stop_token& stop) {
    const ModelSpec& spec = model_.spec;
    layOut(segments);
    Tensor hidden = embed(model_, device_, tokens_, earlier);
    addPictureRows(segments, 0, hidden);
    // Each layer's own embedding, side by side.
    Tensor ofLayers = model_.layerEmbeddings ? model_.layerEmbeddings->embed(device_, tokens_, hidden) : Tensor();
    if (!earlier.empty() && !model_.joint)
        device_.write(earlier, hidden);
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
        addPictureRows(segments, index + 1, hidden);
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
    wholes_.resize(segments.size());
    for (const StagedSegment& segment : segments) {
        const std::size_t count = segment.tokens.size();
        outputs_.push_back({.rows = {tokens_.size(), tokens_.size() + count},
                            .position = segment.position,
                            .firstAngle = positions_.size(),
                            .sinksAngle = positions_.size() + count,
                            .isDraft = segment.isDraft});
        tokens_.insert(tokens_.end(), segment.tokens.begin(), segment.tokens.end());
        for (std::size_t token = 0; token < count; ++token)
            positions_.push_back(segment.pictures.positions.empty()
                                     ? RotaryPosition{segment.position + token + lead, segment.isLong}
                                     : segment.pictures.positions[token]);
        std::vector<Interval>& wholes = wholes_[outputs_.size() - 1];
        wholes.clear();
        for (const EmbeddedRows& rows : segment.pictures.rows) {
            const Interval positions = wholes.emplace_back(overlapOf(rows.positions, outputs_.back().positions()));
            // The layers' own embeddings are those of the padding token there.
            std::fill_n(&tokens_[outputs_.back().rows.begin + positions.begin - segment.position], positions.size(), 0);
        }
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

/// `hidden` has the rows that are still kept. The first plane replaces them.
void Forward::addPictureRows(std::span<const StagedSegment> segments, std::size_t plane, const Tensor& hidden) {
    for (std::size_t index = 0; index < segments.size(); ++index)
        for (const EmbeddedRows& rows : segments[index].pictures.rows) {
            const SequenceRows& kept = outputs_[index];
            const Interval positions = overlapOf(rows.positions, kept.positions());
            if (positions.size() == 0 || plane * rows.planeRows * hidden.width >= rows.numbers.size())
                continue;
            const std::size_t from = plane * rows.planeRows + rows.firstRow + positions.begin - rows.positions.begin;
            const std::size_t to = kept.rows.begin + positions.begin - kept.position;
            const Device::Scope scope(device_);
            const Tensor given = device_.makeTensor(positions.size(), hidden.width);
            device_.write(rows.numbers.subspan(from * hidden.width, positions.size() * hidden.width), given);
            device_.scale({given}, 1, {hidden.slice({to, to + positions.size()}), plane > 0});
        }
}

MixerPass Forward::passFor(std::size_t layer, std::span<const StagedSegment> segments) {
    const LayerSpec& spec = model_.spec.layers[layer];
    for (std::size_t index = 0; index < segments.size(); ++index) {
        inputs_[index].cache = outputs_[index].cache =
            static_cast<CacheStores*>(segments[index].store)->part(spec.cacheOwner.value_or(layer));
        outputs_[index].wholes = seesWholePictures(model_.spec, spec) ? wholes_[index] : std::span<const Interval>();
    }
    return {device_, spec.rope ? rotations_[ropeIndex_[layer]] : Rotation(), inputs_, outputs_};
}

} // namespace parlor
