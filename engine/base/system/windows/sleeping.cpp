#include "engine/base/system/sleeping.h"

#include "engine/base/system/windows/win32.h"

namespace parlor {

void sleepWhileEqual(const std::atomic<std::uint32_t>& value, std::uint32_t old) {
    WaitOnAddress(const_cast<std::atomic<std::uint32_t>*>(&value), &old, sizeof old, INFINITE);
}

void wakeSleepers(std::atomic<std::uint32_t>& value) {
    WakeByAddressAll(&value);
}

} // namespace parlor
