#include "engine/layers/feed_forward.h"

namespace parlor {

void FeedForward::run(Workspace& workspace, const Source& source, const Outputs& outputs) const {
    const Workspace::Scope scope(workspace, "feed-forward");
    const std::size_t tokens = source.rows.tokens;
    const ProductInput input(workspace, source, {&gate, &up});
    const ProductInput inner(workspace, tokens, {&down});

    const Workspace::Scope activating(workspace, "gate and up");
    const std::size_t units = gate.rows();
    const std::size_t taskUnits = rowsPerTask(workspace, gate.parts.front(), tokens);
    const Rows tiles = workspace.takeForWorkers(2 * tokens * taskUnits);
    workspace.pool().forEach(divideUp(units, taskUnits), [&](std::size_t task, std::size_t worker) {
        const Interval share{task * taskUnits, std::min(units, (task + 1) * taskUnits)};
        activate(workspace, worker, share, input, tiles[worker].data(), inner);
    });
    multiply(workspace, down, inner, outputs);
}

void FeedForward::activate(Workspace& workspace, std::size_t worker, Interval units, const ProductInput& input,
                           float* tiles, const ProductInput& inner) const {
    const std::size_t tokens = input.tokens();
    const std::size_t stride = roundUp(units.size(), InputBlock::size);
    const Rows gates{tiles, tokens, units.size(), stride};
    const Rows ups{tiles + tokens * stride, tokens, units.size(), stride};
    multiplyRows(workspace, worker, gate, units, input, gates.overwrite());
    multiplyRows(workspace, worker, up, units, input, ups.overwrite());
    workspace.kernels.gate(activation, gates.data, ups.data, tokens * stride);
    inner.write(gates, 0, units.begin);
}

} // namespace parlor
