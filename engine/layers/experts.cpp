#include "engine/layers/experts.h"

namespace parlor {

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
        device.mixExperts(experts, choices, {device.product(latent->input, source)}, into(mixed));
        device.multiply(latent->output, {mixed}, routed);
    } else {
        device.mixExperts(experts, choices, source, routed);
    }
    device.scale({sums}, 1, target);
}

} // namespace parlor
