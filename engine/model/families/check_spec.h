#pragma once

#include "engine/model/loading/config.h"
#include "engine/model/spec.h"

namespace parlor {

/// Refuses what the tensors' shapes cannot show: settings that disagree, and sizes whose product would let a small file
/// take much memory as it runs.
void checkSpec(const Config& config, const ModelSpec& spec);

} // namespace parlor
