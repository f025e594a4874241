#pragma once

#include "engine/model/loading/tensor_reader.h"

/// Each reads the current layer's mixer, for a model of the given width.
namespace parlor {

std::unique_ptr<Mixer> readMixer(TensorReader& tensors, const ModelSpec& model, const AttentionSpec& spec);

} // namespace parlor
