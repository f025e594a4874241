#pragma once

#include "engine/decode/sampling.h"
#include "engine/formats/checkpoint.h"

namespace parlor {

/// The values in generation_config.json or GGUF's general.sampling keys, and Parlor's defaults for the rest.
Sampling recommendedSampling(const Checkpoint& checkpoint);

/// Tells of the ways of choosing tokens that a model asks for and Parlor lacks; empty if there are none.
std::string noticeOfUnusedSampling(const Checkpoint& checkpoint);

} // namespace parlor
