#include "engine/base/system/read_fault_guard.h"

#include <mutex>
#include <vector>

namespace parlor {
namespace {

struct GuardRegistry {
    /// The handler may take it, because no thread reads a file while it holds it.
    std::mutex mutex;
    std::vector<ReadFaultGuard*> guards;
    std::once_flag handlerInstalled;
};

GuardRegistry& registry() {
    // Never destroyed, as a file may be closed while the program exits.
    static auto* const only = new GuardRegistry;
    return *only;
}

} // namespace

ReadFaultGuard::ReadFaultGuard(std::span<const std::byte> bytes) : bytes_(bytes) {
    std::call_once(registry().handlerInstalled, installHandler);
    const std::scoped_lock lock(registry().mutex);
    registry().guards.push_back(this);
}

ReadFaultGuard::~ReadFaultGuard() {
    const std::scoped_lock lock(registry().mutex);
    std::erase(registry().guards, this);
}

bool ReadFaultGuard::zeroFileAt(const std::byte* address) {
    const std::scoped_lock lock(registry().mutex);
    for (ReadFaultGuard* guard : registry().guards) {
        const std::span bytes = guard->bytes_;
        if (address < bytes.data() || address >= bytes.data() + bytes.size())
            continue;
        // Several threads may have met the fault at once.
        return guard->hasFired_.exchange(true) || mapZerosOver(bytes);
    }
    return false;
}

} // namespace parlor
