#pragma once

#include "engine/embedding/text_network.h"
#include "engine/model/loading/config.h"

namespace parlor {

/// BERT itself; RoBERTa, whose positions start later; and Nomic BERT, which has RoPE and a gated feed-forward.
bool isBertArchitecture(std::string_view architecture);

std::unique_ptr<TextNetwork> buildBert(const Config& config, Device& device, WeightStore& weights);

} // namespace parlor
