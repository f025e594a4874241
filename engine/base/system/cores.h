#pragma once

#include <filesystem>
#include <span>
#include <vector>

namespace parlor {

/// What this process may use of the CPU, within its affinity and its control group's quota.
struct CoreCounts {
    int performance = 1; ///< The physical cores that are not efficiency cores.
    int physical = 1;    ///< With hyperthreads counted once.
    int logical = 1;
};

CoreCounts coreCounts();

/// The hardware threads that this process may run on, whatever its quota.
int logicalCores();

/// For the hardware threads in `cpus`. `root` holds the system's proc and sys folders.
CoreCounts coreCounts(std::span<const int> cpus, const std::filesystem::path& root);

/// The numbers of threads that are worth a trial, rising.
std::vector<int> threadCounts(const CoreCounts& cores, int most);

} // namespace parlor
