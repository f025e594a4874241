#include "engine/layers/layer_embedding.h"

#include <cmath>
#include <numbers>

namespace parlor {

Tensor LayerEmbeddings::embed(Device& device, std::span<const Token> tokens, const Tensor& embedded) const {
    const Tensor parts = device.product(projection, {embedded});
    const Device::Scope scope(device);
    device.scale({parts}, 1 / std::sqrt(static_cast<float>(embedded.width)), into(parts));
    device.scale({parts, &norm}, 1, into(parts));
    device.scale({device.lookUp(table, tokens)}, std::sqrt(static_cast<float>(norm.weights.size)), addedTo(parts));
    device.scale({parts}, 1 / std::numbers::sqrt2_v<float>, into(parts));
    return parts;
}

void LayerEmbeddingGate::run(Device& device, const Source& source, const Tensor& part, const Target& target) const {
    const Device::Scope scope(device);
    device.gate(activation, device.product(gate, source), part);
    device.multiply(down, {part}, target);
}

} // namespace parlor
