#include "engine/base/system/cores.h"

#include <algorithm>
#include <set>

namespace parlor {

std::vector<int> threadCounts(const CoreCounts& cores, int most) {
    // Decoding waits for memory, which half of the cores can often fill.
    std::set<int> counts;
    for (const int count : {cores.physical / 2, cores.performance, cores.physical, cores.logical})
        counts.insert(std::clamp(count, 1, most));
    return {counts.begin(), counts.end()};
}

} // namespace parlor
