#include "engine/cache/ring.h"

#include <algorithm>

namespace parlor {

std::size_t Ring::slotOf(std::size_t position) const {
    return position < slotCount ? position : sinks + (position - sinks) % (slotCount - sinks);
}

Interval Ring::sinksSeenFrom(std::size_t position) const {
    return {0, std::min(sinks, position + 1)};
}

Interval Ring::recentSeenFrom(std::size_t position) const {
    return {sinks + std::max(position + 1, capacity) - capacity, position + 1};
}

std::size_t Ring::oldestHeld(std::size_t written) const {
    return sinks + std::max(written, slotCount) - slotCount;
}

} // namespace parlor
