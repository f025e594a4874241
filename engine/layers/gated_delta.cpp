#include "engine/layers/gated_delta.h"

#include "engine/base/arithmetic.h"

namespace parlor {

CacheShape cacheShapeOf(const GatedDeltaSpec& spec) {
    const std::size_t matrix = spec.keyWidth * roundUp(spec.valueWidth, cacheRowMultiple);
    return StateShape{spec.valueHeads * matrix + (spec.taps - 1) * spec.convolvedWidth()};
}

void GatedDelta::run(const MixerPass& pass, const Source& source, const Target& target) const {
    Device& device = pass.device;
    const Device::Scope scope(device, "gated delta");
    const Tensor results = device.scan(rule, device.product(input, source), pass.inputs);
    if (pass.outputRows() > 0)
        device.multiply(output, {pass.narrow(results)}, target);
}

} // namespace parlor
