#include "engine/base/system/memory_lock.h"

#include "engine/base/fail.h"
#include "engine/base/system/memory.h"
#include "engine/base/system/windows/win32.h"

#include <algorithm>

namespace parlor {
namespace {

/// A process can lock only as much as its least working set.
bool growWorkingSet(std::int64_t bytes) {
    SIZE_T least = 0;
    SIZE_T most = 0;
    return GetProcessWorkingSetSize(GetCurrentProcess(), &least, &most) != 0 &&
           SetProcessWorkingSetSize(GetCurrentProcess(), least + bytes, most + bytes) != 0;
}

} // namespace

void MemoryLock::lock() const {
    const auto lockPart = [](Part part) { return VirtualLock(const_cast<std::byte*>(part.data()), part.size()) != 0; };
    const bool hasRoom = growWorkingSet(static_cast<std::int64_t>(bytes()));
    if (hasRoom && std::ranges::all_of(pages_, lockPart))
        return;
    const std::string cause = win32::describeError();
    if (hasRoom)
        unlock();
    fail("The system refused to lock {}: {}.", describeBytes(bytes()), cause);
}

void MemoryLock::unlock() const {
    for (const Part part : pages_)
        VirtualUnlock(const_cast<std::byte*>(part.data()), part.size());
    growWorkingSet(-static_cast<std::int64_t>(bytes()));
}

} // namespace parlor
