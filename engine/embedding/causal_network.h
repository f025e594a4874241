#pragma once

#include "engine/embedding/text_network.h"

namespace parlor {

/// A chat family's layers without their logits, as in Qwen3-Embedding.
std::unique_ptr<TextNetwork> buildCausalNetwork(const Checkpoint& checkpoint, Device& device, WeightStore& weights);

} // namespace parlor
