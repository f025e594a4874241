#include "engine/layers/layer_embedding.h"

#include <cmath>
#include <numbers>

namespace parlor {

Rows LayerEmbeddings::embed(Workspace& workspace, std::span<const Token> tokens, const Rows& embedded) const {
    const Rows parts = multiply(workspace, projection, Source{embedded});
    const Workspace::Scope scope(workspace);
    const std::size_t width = norm.weights.size();
    const float projectionScale = 1 / std::sqrt(static_cast<float>(embedded.width));
    const float tableScale = std::sqrt(static_cast<float>(width));
    const Rows rooms = workspace.takeForWorkers(parts.width);
    workspace.forEachToken(tokens.size(), [&](std::size_t token, std::size_t worker) {
        const std::span<float> row = parts[token];
        for (float& value : row)
            value *= projectionScale;
        for (std::size_t first = 0; first < row.size(); first += width)
            norm.apply(workspace.kernels, row.subspan(first, width), row.data() + first);
        workspace.kernels.readRow(table, tokens[token], rooms[worker].data());
        for (std::size_t i = 0; i < row.size(); ++i)
            row[i] = (row[i] + tableScale * rooms[worker][i]) / std::numbers::sqrt2_v<float>;
    });
    return parts;
}

void LayerEmbeddingGate::run(Workspace& workspace, const Source& source, const Rows& part,
                             const Outputs& outputs) const {
    const Workspace::Scope scope(workspace);
    const Rows gates = multiply(workspace, gate, source);
    workspace.forEachToken(gates.tokens, [&](std::size_t token, std::size_t) {
        workspace.kernels.gate(activation, gates[token].data(), part[token].data(), gates.width);
    });
    multiply(workspace, down, Source{gates}, outputs);
}

} // namespace parlor
