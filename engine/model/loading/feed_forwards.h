#pragma once

#include "engine/model/loading/tensor_reader.h"

/// Each reads a feed-forward of the current layer.
namespace parlor {

FeedForward readDense(TensorReader& tensors, const ModelSpec& model, const LayerSpec& layer);
Experts readExperts(TensorReader& tensors, const ModelSpec& model, const ExpertsSpec& spec, const LayerSpec& owner);

} // namespace parlor
