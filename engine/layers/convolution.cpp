#include "engine/layers/convolution.h"

namespace parlor {

void ShortConvolution::run(const MixerPass& pass, const Source& source, const Target& target) const {
    Device& device = pass.device;
    const Device::Scope scope(device, "convolution");
    const std::size_t width = convolution.channels;

    const Tensor projected = device.product(input, source);
    const Tensor b = projected.columns(0, width);
    const Tensor c = projected.columns(width, width);
    const Tensor x = projected.columns(2 * width, width);
    device.gate(std::nullopt, b, x);
    const Tensor mixed = device.convolve(convolution, x, pass.inputs);
    device.gate(std::nullopt, c, mixed);
    if (pass.outputRows() > 0)
        device.multiply(output, {pass.narrow(mixed)}, target);
}

} // namespace parlor
