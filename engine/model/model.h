#pragma once

#include "engine/layers/feed_forward.h"
#include "engine/model/spec.h"

namespace parlor {

struct NormsAround {
    std::optional<Norm> before;
    std::optional<Norm> after;
};

struct Layer {
    std::unique_ptr<Mixer> mixer;
    NormsAround mixerNorms;
    FeedForward dense;
    NormsAround denseNorms;
};

/// A model's weights, which never change and which any number of sequences can share. The matrices are views of the
/// checkpoint's files and of a packer's memory, so both must outlive it.
struct Model {
    ModelSpec spec;
    Matrix embedding;
    std::vector<Layer> layers;
    Norm finalNorm;
    Linear output;
};

} // namespace parlor
