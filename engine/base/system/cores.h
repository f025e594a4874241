#pragma once

#include <vector>

namespace parlor {

/// What this process may use of the CPU, within its affinity and any quota.
struct CoreCounts {
    int performance = 1; ///< The physical cores that are not efficiency cores.
    int physical = 1;    ///< With hyperthreads counted once.
    int logical = 1;
};

CoreCounts coreCounts();

/// The hardware threads that this process may run on, whatever its quota.
int logicalCores();

/// The numbers of threads that are worth a trial, rising.
std::vector<int> threadCounts(const CoreCounts& cores, int most);

} // namespace parlor
