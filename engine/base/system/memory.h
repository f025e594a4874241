#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace parlor {

/// Bytes that can be had without swapping, within this process's control group. The page cache counts as free.
std::uint64_t freeMemory();

/// The same for a system whose proc and sys folders are in `root`.
std::uint64_t freeMemoryUnder(const std::filesystem::path& root);

std::uint64_t installedMemory();

/// Hands the heap's free pages back to the system.
void trimHeap();

/// "269 MB", "2.0 GB".
std::string describeBytes(std::uint64_t bytes);

} // namespace parlor
