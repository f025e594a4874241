#include "engine/base/system/memory.h"

#include "engine/base/system/windows/win32.h"

#include <malloc.h>
#include <psapi.h>

#include <algorithm>

namespace parlor {
namespace {

MEMORYSTATUSEX memoryStatus() {
    MEMORYSTATUSEX status{};
    status.dwLength = sizeof status;
    GlobalMemoryStatusEx(&status);
    return status;
}

/// At least this much of what the process holds is mapped files, which Windows does not count as available.
std::uint64_t heldOfFiles() {
    PROCESS_MEMORY_COUNTERS counters{};
    GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    return counters.WorkingSetSize - std::min(counters.WorkingSetSize, counters.PagefileUsage);
}

} // namespace

std::uint64_t freeMemory() {
    const MEMORYSTATUSEX status = memoryStatus();
    // Windows promises no more than its memory and page file can hold, touched or not.
    return std::min(status.ullAvailPhys + heldOfFiles(), status.ullAvailPageFile);
}

std::uint64_t installedMemory() {
    return memoryStatus().ullTotalPhys;
}

void trimHeap() {
    _heapmin();
}

} // namespace parlor
