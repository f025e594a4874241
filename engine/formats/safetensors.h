#pragma once

#include "engine/formats/checkpoint.h"

namespace parlor {

/// Lists the tensors of a checkpoint's files. They may start at any byte.
void readSafetensors(Checkpoint& checkpoint);

} // namespace parlor
