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

Encoder::Encoder(Device& device, const EncoderSpec& spec, std::vector<RotaryPosition> positions, WeightType cacheType)
    : device_(device), spec_(spec), cacheType_(cacheType), positions_(std::move(positions)),
      hidden_(positions_.size() * spec.width) {}

std::span<float> Encoder::numbersOf(Interval rows) {
    return std::span(hidden_).subspan(rows.begin * spec_.width, rows.size() * spec_.width);
}

void Encoder::remember(const EncoderLayer& layer, Interval rows) {
    const std::size_t width = spec_.heads * spec_.headWidth;
    if (!keysAndValues_) {
        keysAndValues_ = device_.makeCache(KeyValueShape{spec_.heads, spec_.headWidth, spec_.headWidth},
                                           {.capacity = positions_.size(), .batch = 1, .type = cacheType_});
        queries_.resize(positions_.size() * width);
    }
    const Device::Scope scope(device_, "encoder");
    const Tensor projected = clampedProduct(device_, layer.queryKeyValue, clampsOf(layer, 0, 3),
                                            {load(numbersOf(rows), rows), &layer.beforeAttention});
    const SequenceRows sequence{.cache = keysAndValues_.get(), .rows = {0, rows.size()}, .position = rows.begin};
    device_.remember({.turned = split(projected.columns(width, width), layer.keyNorm), .rotation = rotationOf(rows)},
                     split(projected.columns(2 * width, width), layer.valueNorm), {&sequence, 1});
    device_.read(projected.columns(0, width), queriesOf(rows));
}

void Encoder::finish(const EncoderLayer& layer, Interval rows) {
    const Device::Scope scope(device_, "encoder");
    const Interval all{0, positions_.size()};
    const SequenceRows sequence{
        .cache = keysAndValues_.get(), .rows = {0, rows.size()}, .position = rows.begin, .wholes = {&all, 1}};
    const Tensor hidden = load(numbersOf(rows), rows);
    const Tensor mixed =
        device_.attend({.turned = split(load(queriesOf(rows), rows), layer.queryNorm), .rotation = rotationOf(rows)},
                       {spec_.heads, spec_.headWidth, spec_.scale}, {&sequence, 1});
    device_.scale({clampedProduct(device_, layer.output, clampsOf(layer, 3), {mixed}), orNull(layer.afterAttention)}, 1,
                  addedTo(hidden));
    device_.scale({feedForwardOf(device_, layer, {hidden, &layer.beforeFeedForward}), orNull(layer.afterFeedForward)},
                  1, addedTo(hidden));
    device_.read(hidden, numbersOf(rows));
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
