#include "engine/layers/experts.h"

namespace parlor {
namespace {

Tensor copyBetween(Device& from, Device& to, const Tensor& tensor) {
    std::vector<float> numbers(tensor.rows * tensor.width);
    from.read(tensor, numbers);
    const Tensor copy = to.makeTensor(tensor.rows, tensor.width);
    to.write(numbers, copy);
    return copy;
}

} // namespace

void Experts::run(Device& device, const Source& source, const Target& target) const {
    const Device::Scope scope(device, "experts");
    // The target may be the source's own tensor, so it is written last.
    const Tensor sums = device.makeTensor(source.tensor.rows, target.tensor.width);
    if (shared)
        device.feedForward(*shared, source, into(sums));
    if (shared && sharedGate)
        device.gate(Activation::Sigmoid, device.product(*sharedGate, source), sums);

    const Tensor logits = device.product(routerLogits, {source.tensor, routerNorm ? &*routerNorm : source.norm});
    const Tensor choices = device.route(router, logits);
    const Target routed = shared ? addedTo(sums) : into(sums);
    if (latent) {
        const Tensor mixed = device.makeTensor(sums.rows, latent->input.rows());
        mix(device, choices, {device.product(latent->input, source)}, into(mixed));
        device.multiply(latent->output, {mixed}, routed);
    } else {
        mix(device, choices, source, routed);
    }
    device.scale({sums}, 1, target);
}

void Experts::mix(Device& device, const Tensor& choices, const Source& source, const Target& target) const {
    if (home == nullptr) {
        device.mixExperts(experts, choices, source, target);
        return;
    }
    // Side by side, they need one wait for the device and not two.
    const std::size_t width = source.tensor.width;
    const Tensor both = device.makeTensor(choices.rows, width + choices.width);
    device.scale(source, 1, into(both.columns(0, width)));
    device.scale({choices}, 1, into(both.columnsFrom(width)));

    const Device::Scope scope(*home, "experts");
    const Tensor brought = copyBetween(device, *home, both);
    const Tensor results = home->makeTensor(choices.rows, target.tensor.width);
    home->mixExperts(experts, brought.columnsFrom(width), {brought.columns(0, width)}, into(results));
    device.scale({copyBetween(*home, device, results)}, 1, target);
}

} // namespace parlor
