#pragma once

#include "engine/cpu/product.h"

namespace parlor {

/// Computes some units of a feed-forward's inner layer, on the calling worker. They go from `tiles`, which has room for
/// two tiles of tokens × units, straight into the form that `down` reads.
void activateUnits(Workspace& workspace, std::size_t worker, const FeedForward& weights, Interval units,
                   const ProductInput& input, float* tiles, const ProductInput& inner);

} // namespace parlor
