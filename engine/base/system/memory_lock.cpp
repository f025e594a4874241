#include "engine/base/system/memory_lock.h"

#include "engine/base/arithmetic.h"
#include "engine/base/fail.h"
#include "engine/base/system/memory.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

namespace parlor {
namespace {

/// In order, with neighbours joined, so that no page is counted twice.
std::vector<MemoryLock::Part> wholePagesOf(std::vector<MemoryLock::Part> parts) {
    const auto pageSize = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    std::erase_if(parts, [](MemoryLock::Part part) { return part.empty(); });
    std::ranges::sort(parts, std::less(), &MemoryLock::Part::data);
    std::vector<MemoryLock::Part> pages;
    for (const MemoryLock::Part part : parts) {
        const std::size_t intoPage = reinterpret_cast<std::uintptr_t>(part.data()) % pageSize;
        const std::byte* begin = part.data() - intoPage;
        const std::byte* end = begin + roundUp(intoPage + part.size(), pageSize);
        if (!pages.empty() && begin <= std::to_address(pages.back().end()))
            pages.back() = {pages.back().data(), std::max(end, std::to_address(pages.back().end()))};
        else
            pages.emplace_back(begin, end);
    }
    return pages;
}

/// Any process may go up to its hard limit. Returns the limit that then holds.
rlim_t raiseLockLimit() {
    rlimit limit{};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    const rlimit raised{limit.rlim_max, limit.rlim_max};
    return setrlimit(RLIMIT_MEMLOCK, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

} // namespace

MemoryLock::MemoryLock(const std::vector<Part>& parts) : pages_(wholePagesOf(parts)) {
    const rlim_t limit = raiseLockLimit();
    if (std::ranges::all_of(pages_, [](Part part) { return mlock(part.data(), part.size()) == 0; }))
        return;
    const int cause = errno;
    unlock();
    std::uint64_t bytes = 0;
    for (const Part part : pages_)
        bytes += part.size();
    if (limit == RLIM_INFINITY || (cause != ENOMEM && cause != EPERM))
        fail("The system refused to lock {}: {}.", describeBytes(bytes), std::generic_category().message(cause));
    fail("It takes {}, and the limit on locked memory (RLIMIT_MEMLOCK, ulimit -l) is {}. To raise that, add the line "
         "\"USER - memlock unlimited\", with your user name, to /etc/security/limits.conf, and log in again. For a "
         "systemd service, set LimitMEMLOCK=infinity.",
         describeBytes(bytes), describeBytes(limit));
}

MemoryLock::~MemoryLock() {
    unlock();
}

void MemoryLock::unlock() const {
    for (const Part part : pages_)
        munlock(part.data(), part.size());
}

} // namespace parlor
