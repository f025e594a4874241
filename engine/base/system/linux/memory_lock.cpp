#include "engine/base/system/memory_lock.h"

#include "engine/base/fail.h"
#include "engine/base/system/memory.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <system_error>

namespace parlor {
namespace {

/// Any process may go up to its hard limit. Returns the limit that then holds.
rlim_t raiseLockLimit() {
    rlimit limit{};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    const rlimit raised{limit.rlim_max, limit.rlim_max};
    return setrlimit(RLIMIT_MEMLOCK, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

} // namespace

void MemoryLock::lock() const {
    const rlim_t limit = raiseLockLimit();
    if (std::ranges::all_of(pages_, [](Part part) { return mlock(part.data(), part.size()) == 0; }))
        return;
    const int cause = errno;
    unlock();
    if (limit == RLIM_INFINITY || (cause != ENOMEM && cause != EPERM))
        fail("The system refused to lock {}: {}.", describeBytes(bytes()), std::generic_category().message(cause));
    fail("It takes {}, and the limit on locked memory (RLIMIT_MEMLOCK, ulimit -l) is {}. To raise that, add the line "
         "\"USER - memlock unlimited\", with your user name, to /etc/security/limits.conf, and log in again. For a "
         "systemd service, set LimitMEMLOCK=infinity.",
         describeBytes(bytes()), describeBytes(limit));
}

void MemoryLock::unlock() const {
    for (const Part part : pages_)
        munlock(part.data(), part.size());
}

} // namespace parlor
