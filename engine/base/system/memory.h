#pragma once

#include <cstdint>
#include <string>

namespace parlor {

/// Bytes that can be had without swapping, within this process's limits. The page cache counts as free.
std::uint64_t freeMemory();

std::uint64_t installedMemory();

/// Hands the heap's free pages back to the system.
void trimHeap();

/// "269 MB", "2.0 GB".
std::string describeBytes(std::uint64_t bytes);

} // namespace parlor
