#include "engine/cpu/feed_forward.h"

#include "engine/cpu/cpu_device.h"

namespace parlor {

void CpuDevice::feedForward(const FeedForward& weights, const Source& source, const Target& target) {
    const Workspace::Scope scope(workspace_, "feed-forward");
    const std::size_t tokens = source.tensor.rows;
    const PrefetchTuner::Timing timing(workspace_.prefetchTuner, &weights, tokens);
    const ProductInput input(workspace_, source, {&weights.gate, &weights.up});
    const auto inner = ProductInput::inParts(workspace_, tokens, {&weights.down});

    const Workspace::Scope activating(workspace_, "gate and up");
    const std::size_t units = weights.gate.rows();
    const std::size_t taskUnits = rowsPerTask(workspace_, weights.gate.parts.front(), tokens);
    const Rows tiles = workspace_.takeForWorkers(2 * tokens * taskUnits);
    pool().forEach(divideUp(units, taskUnits), [&](std::size_t task, std::size_t worker) {
        const Interval share{task * taskUnits, std::min(units, (task + 1) * taskUnits)};
        activateUnits(workspace_, worker, weights, share, input, tiles[worker].data(), inner);
    });
    inner.joinParts(workspace_);
    multiplyOnAllThreads(workspace_, weights.down, inner, outputsOf(target));
}

void activateUnits(Workspace& workspace, std::size_t worker, const FeedForward& weights, Interval units,
                   const ProductInput& input, float* tiles, const ProductInput& inner) {
    const std::size_t tokens = input.tokens();
    const std::size_t stride = roundUp(units.size(), InputBlock::size);
    const Rows gates{tiles, tokens, units.size(), stride};
    const Rows ups{tiles + tokens * stride, tokens, units.size(), stride};
    multiplyRows(workspace, worker, weights.gate, units, input, gates.overwrite());
    const bool hasUp = !weights.up.parts.empty();
    if (hasUp)
        multiplyRows(workspace, worker, weights.up, units, input, ups.overwrite());
    workspace.kernels.gate(weights.activation, gates.data, hasUp ? ups.data : nullptr, tokens * stride);
    inner.writePart(gates, units.begin);
}

} // namespace parlor
