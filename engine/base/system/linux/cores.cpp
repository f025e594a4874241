#include "engine/base/system/cores.h"

#include "engine/base/system/linux/control_groups.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <set>
#include <thread>

namespace parlor {
namespace {

std::vector<int> allowedCpus() {
    cpu_set_t allowed;
    const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    const int count = known ? CPU_SETSIZE : static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
    std::vector<int> cpus;
    for (int cpu = 0; cpu < count; ++cpu)
        if (!known || CPU_ISSET(cpu, &allowed))
            cpus.push_back(cpu);
    return cpus;
}

/// Whether a file such as "0-3,8" lists a number.
bool lists(const std::filesystem::path& file, int number) {
    std::ifstream in(file);
    for (int first = 0; in >> first;) {
        int last = first;
        if (in.get() == '-')
            (in >> last).get();
        if (first <= number && number <= last)
            return true;
    }
    return false;
}

int coresInQuota(const std::filesystem::path& root) {
    double cores = std::numeric_limits<int>::max();
    for (const std::filesystem::path& group : controlGroups(root)) {
        double quota = 0;
        double period = 0;
        if (std::ifstream(group / "cpu.max") >> quota >> period && period > 0)
            cores = std::min(cores, std::ceil(quota / period));
    }
    return std::max(static_cast<int>(cores), 1);
}

} // namespace

int logicalCores() {
    return static_cast<int>(allowedCpus().size());
}

CoreCounts coreCounts() {
    return coreCounts(allowedCpus(), "/");
}

CoreCounts coreCounts(std::span<const int> cpus, const std::filesystem::path& root) {
    // Intel lists its efficiency cores. Elsewhere the kernel rates each core, with 1024 for the fastest.
    constexpr int leastPerformanceCapacity = 800;
    std::set<std::string> physical;
    std::set<std::string> performance;
    for (const int cpu : cpus) {
        std::string siblings = std::to_string(cpu);
        const std::filesystem::path folder = root / ("sys/devices/system/cpu/cpu" + siblings);
        std::ifstream(folder / "topology/thread_siblings_list") >> siblings;
        physical.insert(siblings);
        int capacity = leastPerformanceCapacity;
        std::ifstream(folder / "cpu_capacity") >> capacity;
        if (capacity >= leastPerformanceCapacity && !lists(root / "sys/devices/cpu_atom/cpus", cpu))
            performance.insert(siblings);
    }
    const auto allowed = [quota = coresInQuota(root)](std::size_t count) {
        return std::clamp(static_cast<int>(count), 1, quota);
    };
    return {allowed(performance.empty() ? physical.size() : performance.size()), allowed(physical.size()),
            allowed(cpus.size())};
}

} // namespace parlor
