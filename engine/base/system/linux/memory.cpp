#include "engine/base/system/memory.h"

#include "engine/base/system/linux/control_groups.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>

namespace parlor {
namespace {

std::optional<std::uint64_t> numberAfter(const std::filesystem::path& file, std::string_view label) {
    std::ifstream in(file);
    std::string word;
    while (word != label && in >> word) {
    }
    std::uint64_t number = 0;
    return in >> number ? std::optional(number) : std::nullopt;
}

/// The tightest limit of the control groups (version 2) above this process, less what cannot be reclaimed.
std::uint64_t roomInControlGroup(const std::filesystem::path& root) {
    std::uint64_t room = std::numeric_limits<std::uint64_t>::max();
    for (const std::filesystem::path& group : controlGroups(root))
        if (const auto limit = numberAfter(group / "memory.max", ""))
            room = std::min(room, *limit - std::min(*limit, numberAfter(group / "memory.stat", "anon").value_or(0)));
    return room;
}

} // namespace

std::uint64_t freeMemory() {
    return freeMemoryUnder("/");
}

std::uint64_t freeMemoryUnder(const std::filesystem::path& root) {
    const auto kibibytes = numberAfter(root / "proc/meminfo", "MemAvailable:");
    return kibibytes ? std::min(*kibibytes * 1024, roomInControlGroup(root)) : roomInControlGroup(root);
}

std::uint64_t installedMemory() {
    return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

void trimHeap() {
    malloc_trim(0);
}

} // namespace parlor
