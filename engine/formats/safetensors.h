#pragma once

#include "engine/formats/checkpoint.h"

namespace parlor {

/// Lists the tensors of a checkpoint's files. They may start at any byte.
void readSafetensors(Checkpoint& checkpoint);

/// How many of a file's first bytes show its header, or that it is too large. Empty if the file ends before its length.
std::optional<std::uint64_t> safetensorsHeaderBytes(const std::filesystem::path& path);

} // namespace parlor
