#pragma once

#include "engine/base/token.h"
#include "engine/layers/linear.h"

namespace parlor {

/// Gives each layer a small embedding of the token for itself: the mean, scaled to keep its size, of a row of a table
/// and of a normed projection of the main embedding.
struct LayerEmbeddings {
    Matrix table; ///< [vocabulary][layers × width]
    Linear projection;
    Norm norm; ///< Of one layer's part.

    /// Takes rows from the workspace: [token][layers × width].
    Rows embed(Workspace& workspace, std::span<const Token> tokens, const Rows& embedded) const;
};

/// How a layer takes in its part: down(activation(gate(x)) × part).
struct LayerEmbeddingGate {
    Linear gate;
    Linear down;
    Activation activation = Activation::Gelu;

    void run(Workspace& workspace, const Source& source, const Rows& part, const Outputs& outputs) const;
};

} // namespace parlor
