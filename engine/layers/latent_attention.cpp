#include "engine/layers/latent_attention.h"

namespace parlor {

CacheShape cacheShapeOf(const LatentAttentionSpec& spec) {
    return KeyValueShape{.heads = 1, .keyWidth = 0, .valueWidth = spec.latentRank + spec.rotatedWidth};
}

void LatentAttention::run(const MixerPass& pass, const Source& source, const Target& target) const {
    Device& device = pass.device;
    const Device::Scope scope(device, "latent attention");
    const std::size_t rank = spec.latentRank;

    const Tensor projected = device.product(input, source);
    const Tensor latents = projected.columnsFrom(projected.width - rank - spec.rotatedWidth);
    device.remember({.plain = {.tensor = latents, .width = rank, .norm = &latentNorm},
                     .turned = {.tensor = latents.columnsFrom(rank), .width = spec.rotatedWidth},
                     .rotation = pass.rotation},
                    {}, pass.inputs);
    if (pass.outputRows() == 0)
        return;

    Tensor queries = pass.narrow(projected.columns(0, projected.width - latents.width));
    if (queryUp && queryNorm)
        queries = device.product(*queryUp, {queries, &*queryNorm});
    const std::size_t pitch = spec.plainWidth + spec.rotatedWidth;
    const Tensor absorbed = device.multiplyEachHead(queryToLatent, {queries, spec.plainWidth, pitch});
    const Tensor mixed = device.attend({.plain = {absorbed, rank, rank},
                                        .turned = {queries.columnsFrom(spec.plainWidth), spec.rotatedWidth, pitch},
                                        .rotation = pass.rotation},
                                       {.heads = spec.heads, .resultWidth = rank, .scale = spec.scale}, pass.outputs);
    device.multiply(output, {device.multiplyEachHead(latentToValue, {mixed, rank, rank})}, target);
}

} // namespace parlor
