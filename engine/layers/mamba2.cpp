#include "engine/layers/mamba2.h"

#include "engine/base/arithmetic.h"

namespace parlor {

CacheShape cacheShapeOf(const Mamba2Spec& spec) {
    const std::size_t matrix = spec.keyWidth * roundUp(spec.valueWidth, cacheRowMultiple);
    return StateShape{spec.heads * matrix + (spec.taps - 1) * spec.convolvedWidth()};
}

void Mamba2::run(const MixerPass& pass, const Source& source, const Target& target) const {
    Device& device = pass.device;
    const Device::Scope scope(device, "Mamba-2");
    const Tensor scanned = device.scan(scan, device.product(input, source), pass.inputs);
    if (pass.outputRows() == 0)
        return;
    const Tensor results = pass.narrow(scanned);
    for (std::size_t first = 0; const Norm& norm : groupNorms) {
        const Tensor group = results.columns(first, norm.weights.size);
        device.scale({group, &norm}, 1, into(group));
        first += group.width;
    }
    device.multiply(output, {results}, target);
}

} // namespace parlor
