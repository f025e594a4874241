#include "engine/layers/mixer.h"

namespace parlor {

Tensor MixerPass::narrow(const Tensor& tensor) const {
    const std::size_t dropped = tensor.rows - outputRows();
    if (dropped == inputs.front().rows.size() - outputs.front().rows.size())
        return tensor.slice({dropped, tensor.rows});

    const Tensor kept = device.makeTensor(outputRows(), tensor.width);
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        const std::size_t end = inputs[index].rows.end;
        const Interval rows = outputs[index].rows;
        device.scale({tensor.slice({end - rows.size(), end})}, 1, into(kept.slice(rows)));
    }
    return kept;
}

} // namespace parlor
