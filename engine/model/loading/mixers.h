#pragma once

#include "engine/model/loading/tensor_reader.h"

/// Each reads the current layer's mixer.
namespace parlor {

std::unique_ptr<Mixer> readMixer(TensorReader& tensors, const ModelSpec& model, const AttentionSpec& spec);
std::unique_ptr<Mixer> readMixer(TensorReader& tensors, const ModelSpec& model, const LatentAttentionSpec& spec);
std::unique_ptr<Mixer> readMixer(TensorReader& tensors, const ModelSpec& model, const GatedDeltaSpec& spec);
std::unique_ptr<Mixer> readMixer(TensorReader& tensors, const ModelSpec& model, const ShortConvolutionSpec& spec);
std::unique_ptr<Mixer> readMixer(TensorReader& tensors, const ModelSpec& model, const Mamba2Spec& spec);

inline std::unique_ptr<Mixer> readMixer(TensorReader& /*tensors*/, const ModelSpec& /*model*/,
                                        const NoMixer& /*none*/) {
    return nullptr;
}

} // namespace parlor
