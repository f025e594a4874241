#pragma once

#include "engine/model/loading/tensor_reader.h"
#include "engine/model/model.h"

namespace parlor {

/// Finds each tensor that the spec calls for, and throws an Error if one is missing, misshapen or left over. Every
/// matrix that products read goes through `place`, in the order of its use; with a `place` that returns its matrix,
/// this checks a model without reading its weights.
Model buildModel(const Checkpoint& checkpoint, const ModelSpec& spec, const TensorReader::Place& place);

/// Likewise for one process's part of a model: some layers, and perhaps the matrix that gives the logits.
Model buildPart(const Checkpoint& checkpoint, const ModelSpec& spec, const TensorReader::Place& place, Interval layers,
                bool withOutput);

/// What each layer's matrices take in the files.
std::vector<std::uint64_t> bytesOfLayers(const Checkpoint& checkpoint, const ModelSpec& spec);

} // namespace parlor
