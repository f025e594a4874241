#include "engine/base/system/sleeping.h"

namespace parlor {

void sleepWhileEqual(const std::atomic<std::uint32_t>& value, std::uint32_t old) {
    value.wait(old, std::memory_order_acquire);
}

void wakeSleepers(std::atomic<std::uint32_t>& value) {
    value.notify_all();
}

} // namespace parlor
