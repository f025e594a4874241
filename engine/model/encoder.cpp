#include "engine/model/encoder.h"

namespace parlor {
namespace {

/// `clamps` is empty, or has those of each part.
Tensor clampedProduct(Device& device, const Linear& linear, std::span<const Clamps> clamps, const Source& source) {
    if (clamps.empty())
        return device.product(linear, source);
    const Tensor result = device.makeTensor(source.tensor.rows, linear.rows());
    const Device::Scope scope(device);
    const Tensor inputs = device.makeTensor(source.tensor.rows, source.tensor.width);
    for (std::size_t part = 0, first = 0; part < linear.parts.size(); first += linear.parts[part++].rows) {
        const Tensor outputs = result.columns(first, linear.parts[part].rows);
        device.scale(source, 1, into(inputs));
        device.clamp(inputs, clamps[part].inputs);
        device.multiply({{linear.parts[part]}}, {inputs}, into(outputs));
        device.clamp(outputs, clamps[part].outputs);
    }
    return result;
}

std::span<const Clamps> clampsOf(const EncoderLayer& layer, std::size_t first, std::size_t count = 1) {
    return layer.clamps.empty() ? std::span<const Clamps>() : std::span(layer.clamps).subspan(first, count);
}

Tensor feedForwardOf(Device& device, const EncoderLayer& layer, const Source& source) {
    const FeedForward& weights = layer.feedForward;
    if (layer.clamps.empty()) {
        const Tensor result = device.makeTensor(source.tensor.rows, source.tensor.width);
        device.feedForward(weights, source, into(result));
        return result;
    }
    const Tensor gates = clampedProduct(device, weights.gate, clampsOf(layer, 4), source);
    const Tensor units = clampedProduct(device, weights.up, clampsOf(layer, 5), source);
    device.gate(weights.activation, gates, units);
    return clampedProduct(device, weights.down, clampsOf(layer, 6), {units});
}

const Norm* orNull(const std::optional<Norm>& norm) {
    return norm ? &*norm : nullptr;
}

} // namespace

Encoder::Encoder(Device& device, const EncoderSpec& spec, std::vector<RotaryPosition> positions, WeightType cacheType,
                 std::vector<Interval> groups)
    : device_(device), spec_(spec), cacheType_(cacheType), positions_(std::move(positions)),
      hidden_(positions_.size() * spec.width) {
    if (groups.empty())
        groups.push_back({0, positions_.size()});
    for (const Interval rows : groups)
        groups_.push_back({rows, {0, rows.size()}, nullptr});
}

std::span<float> Encoder::numbersOf(Interval rows) {
    return std::span(hidden_).subspan(rows.begin * spec_.width, rows.size() * spec_.width);
}

void Encoder::remember(const EncoderLayer& layer, Interval rows) {
    const std::size_t width = spec_.heads * spec_.headWidth;
    queries_.resize(positions_.size() * width);
    const Device::Scope scope(device_, "encoder");
    const Tensor projected = clampedProduct(device_, layer.queryKeyValue, clampsOf(layer, 0, 3),
                                            {load(numbersOf(rows), rows), orNull(layer.attentionNorms.before)});
    device_.remember({.turned = split(projected.columns(width, width), layer.keyNorm), .rotation = rotationOf(rows)},
                     split(projected.columns(2 * width, width), layer.valueNorm), sequencesIn(rows));
    device_.read(projected.columns(0, width), queriesOf(rows));
}

void Encoder::finish(const EncoderLayer& layer, Interval rows) {
    const Device::Scope scope(device_, "encoder");
    const Tensor hidden = load(numbersOf(rows), rows);
    const Tensor mixed =
        device_.attend({.turned = split(load(queriesOf(rows), rows), layer.queryNorm), .rotation = rotationOf(rows)},
                       {spec_.heads, spec_.headWidth, spec_.scale}, sequencesIn(rows));
    addBlock(layer.attentionNorms, clampedProduct(device_, layer.output, clampsOf(layer, 3), {mixed}), hidden);
    const NormPlaces& norms = layer.feedForwardNorms;
    addBlock(norms, feedForwardOf(device_, layer, {hidden, orNull(norms.before)}), hidden);
    device_.read(hidden, numbersOf(rows));
}

std::vector<SequenceRows> Encoder::sequencesIn(Interval rows) {
    std::vector<SequenceRows> sequences;
    for (Group& group : groups_) {
        const std::size_t begin = std::max(rows.begin, group.rows.begin);
        const std::size_t end = std::min(rows.end, group.rows.end);
        if (begin >= end)
            continue;
        if (!group.keysAndValues)
            group.keysAndValues = device_.makeCache(KeyValueShape{spec_.heads, spec_.headWidth, spec_.headWidth},
                                                    {.capacity = group.rows.size(), .batch = 1, .type = cacheType_});
        sequences.push_back({.cache = group.keysAndValues.get(),
                             .rows = {begin - rows.begin, end - rows.begin},
                             .position = begin - group.rows.begin,
                             .firstAngle = begin - rows.begin,
                             .wholes = {&group.positions, 1}});
    }
    return sequences;
}

void Encoder::addBlock(const NormPlaces& norms, const Tensor& change, const Tensor& hidden) {
    device_.scale({change, orNull(norms.after)}, 1, addedTo(hidden));
    if (norms.ofSum)
        device_.scale({hidden, &*norms.ofSum}, 1, into(hidden));
}

Tensor Encoder::load(std::span<const float> numbers, Interval rows) {
    const Tensor tensor = device_.makeTensor(rows.size(), numbers.size() / rows.size());
    device_.write(numbers, tensor);
    return tensor;
}

std::span<float> Encoder::queriesOf(Interval rows) {
    const std::size_t width = spec_.heads * spec_.headWidth;
    return std::span(queries_).subspan(rows.begin * width, rows.size() * width);
}

Heads Encoder::split(const Tensor& tensor, const std::optional<Norm>& norm) const {
    return {tensor, spec_.headWidth, spec_.headWidth, orNull(norm)};
}

Rotation Encoder::rotationOf(Interval rows) {
    if (!spec_.rope)
        return {};
    return {device_.angles(*spec_.rope, std::span(positions_).subspan(rows.begin, rows.size())), spec_.rope->pairing};
}

} // namespace parlor
