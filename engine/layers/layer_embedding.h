#pragma once

#include "engine/device/device.h"

namespace parlor {

/// Gives each layer a small embedding of the token for itself: the mean, scaled to keep its size, of a row of a table
/// and of a normed projection of the main embedding.
struct LayerEmbeddings {
    Matrix table; ///< [vocabulary][layers × width]
    Linear projection;
    Norm norm; ///< Of one layer's part.

    /// Gives [token][layers × width].
    Tensor embed(Device& device, std::span<const Token> tokens, const Tensor& embedded) const;
};

/// How a layer takes in its part: down(activation(gate(x)) × part).
struct LayerEmbeddingGate {
    Linear gate;
    Linear down;
    Activation activation = Activation::Gelu;

    /// It spoils the part.
    void run(Device& device, const Source& source, const Tensor& part, const Target& target) const;
};

} // namespace parlor
