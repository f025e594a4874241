#pragma once

#include "engine/model/loading/tensor_reader.h"
#include "engine/model/model.h"

namespace parlor {

/// Finds each tensor that the spec calls for, and throws an Error if one is missing, misshapen or left over. Every
/// matrix that products read goes through `place`, in the order of its use; with a `place` that returns its matrix,
/// this checks a model without reading its weights.
Model buildModel(const Checkpoint& checkpoint, const ModelSpec& spec, const TensorReader::Place& place);

} // namespace parlor
