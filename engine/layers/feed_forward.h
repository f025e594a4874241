#pragma once

#include "engine/layers/linear.h"

namespace parlor {

/// down(activation(gate(x)) × up(x))
struct FeedForward {
    Linear gate;
    Linear up;
    Linear down;
    Activation activation = Activation::Silu;

    void run(Workspace& workspace, const Source& source, const Outputs& outputs) const;

    /// Computes some units of the inner layer, on the calling worker. They go from `tiles`, which has room for two
    /// tiles of tokens × units, straight into the form that `down` reads.
    void activate(Workspace& workspace, std::size_t worker, Interval units, const ProductInput& input, float* tiles,
                  const ProductInput& inner) const;
};

} // namespace parlor
