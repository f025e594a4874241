#include "engine/base/system/cores.h"

#include "engine/base/system/windows/win32.h"

#include <bit>
#include <map>

namespace parlor {

int logicalCores() {
    return coreCounts().logical;
}

CoreCounts coreCounts() {
    DWORD size = 0;
    GetLogicalProcessorInformationEx(RelationProcessorCore, nullptr, &size);
    std::vector<std::byte> records(size);
    const auto recordAt = [&](std::size_t offset) {
        return reinterpret_cast<SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX*>(records.data() + offset);
    };
    if (GetLogicalProcessorInformationEx(RelationProcessorCore, recordAt(0), &size) == 0)
        return {};

    // An affinity speaks of one group of 64 hardware threads, so it says nothing of a larger machine.
    DWORD_PTR allowed = 0;
    DWORD_PTR present = 0;
    if (GetActiveProcessorGroupCount() > 1 || GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) == 0)
        allowed = ~DWORD_PTR{0};

    CoreCounts counts{0, 0, 0};
    std::map<int, int> coresOfClass; // The highest class is the fastest.
    for (std::size_t offset = 0; offset < size; offset += recordAt(offset)->Size) {
        const PROCESSOR_RELATIONSHIP& core = recordAt(offset)->Processor;
        if (const int threads = std::popcount(core.GroupMask[0].Mask & allowed); threads > 0) {
            counts.logical += threads;
            ++counts.physical;
            // EfficiencyClass, which the headers of Debian 12's MinGW leave among the reserved bytes.
            ++coresOfClass[reinterpret_cast<const BYTE*>(&core)[sizeof core.Flags]];
        }
    }
    if (coresOfClass.empty())
        return {};
    counts.performance = coresOfClass.rbegin()->second;
    return counts;
}

} // namespace parlor
