// In place of spreading.cpp, where there is no cluster: its hosts are kept private by Linux's namespaces.

#include "engine/base/fail.h"
#include "engine/session/internals.h"

namespace parlor {

void Engine::State::spread(const LoadOptions& /*options*/) {
    fail("A model can be spread over hosts on Linux alone.");
}

std::uint64_t Engine::State::roomForCaches() const {
    return freeMemory() + gpuCacheRoom;
}

std::vector<HostShare> Engine::hosts() const {
    return {};
}

} // namespace parlor
