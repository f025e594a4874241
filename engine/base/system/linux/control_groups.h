#pragma once

#include "engine/base/system/cores.h"

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

/// What Linux allows this process. `root` holds the system's proc and sys folders.
namespace parlor {

/// The folders of this process's control group (version 2) and of those above it.
std::vector<std::filesystem::path> controlGroups(const std::filesystem::path& root);

/// For the hardware threads in `cpus`.
CoreCounts coreCounts(std::span<const int> cpus, const std::filesystem::path& root);

std::uint64_t freeMemoryUnder(const std::filesystem::path& root);

} // namespace parlor
