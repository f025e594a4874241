#pragma once

#include "engine/model/families/common.h"

namespace parlor::families {

/// Gives DeepSeek-V2's or V3's experts to the layers that mlp_layer_types lists as sparse, or else to all but the first
/// few.
void useDeepSeekExperts(const Config& config, bool isV3, ModelSpec& spec);

} // namespace parlor::families
