#include "engine/layers/attention.h"

namespace parlor {

CacheShape cacheShapeOf(const AttentionSpec& spec) {
    if (!spec.ownsCache)
        return {};
    return KeyValueShape{spec.keyValueHeads, spec.headWidth, spec.headWidth, spec.window};
}

void Attention::run(const MixerPass& pass, const Source& source, const Target& target) const {
    Device& device = pass.device;
    const Device::Scope scope(device, "attention");
    const std::size_t queryPitch = spec.queryPitch();
    const std::size_t queryWidth = spec.heads * queryPitch;
    const std::size_t keyWidth = spec.keyValueHeads * spec.headWidth;

    const Tensor projected = device.product(queryKeyValue, source);
    if (spec.ownsCache) {
        const Tensor keys = projected.columns(queryWidth, keyWidth);
        const Tensor values = spec.valuesAreKeys ? keys : projected.columns(queryWidth + keyWidth, keyWidth);
        device.remember({.turned = split(device, keys, spec.headWidth, keyNorm), .rotation = pass.rotation},
                        split(device, values, spec.headWidth, valueNorm), pass.inputs);
    }
    if (pass.outputRows() == 0)
        return;

    const Tensor queries = pass.narrow(projected.columns(0, queryWidth));
    AttendOptions options{spec.heads, spec.headWidth, spec.scale, spec.softCap, sinkLogits, spec.growth};
    if (const std::size_t width = spec.ownGateWidth(); width > 0)
        options.gates = {pass.narrow(projected.columnsFrom(projected.width - spec.heads * width)), width, width};
    else if (queryPitch > spec.headWidth)
        options.gates = {queries.columnsFrom(spec.headWidth), spec.headWidth, queryPitch};
    const Tensor results = device.attend(
        {.turned = split(device, queries, queryPitch, queryNorm), .rotation = pass.rotation}, options, pass.outputs);
    device.multiply(output, {results}, target);
}

Heads Attention::split(Device& device, const Tensor& tensor, std::size_t pitch, const std::optional<Norm>& norm) const {
    const bool normsEachHead = norm && norm->weights.size == spec.headWidth;
    if (norm && !normsEachHead)
        device.scale({tensor, &*norm}, 1, into(tensor));
    return {tensor, spec.headWidth, pitch, normsEachHead ? &*norm : nullptr};
}

} // namespace parlor
