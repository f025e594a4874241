#pragma once

#include "engine/formats/checkpoint.h"

namespace parlor {

/// Adds a safetensors file's tensors to a checkpoint. They may start at any byte.
void readSafetensors(const MappedFile& file, Checkpoint& checkpoint);

} // namespace parlor
