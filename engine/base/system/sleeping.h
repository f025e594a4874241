#pragma once

#include <atomic>
#include <cstdint>

/// std::atomic's wait() and notify_all(), which can miss a wake-up in MinGW's library.
namespace parlor {

/// It may also return for no reason.
void sleepWhileEqual(const std::atomic<std::uint32_t>& value, std::uint32_t old);
void wakeSleepers(std::atomic<std::uint32_t>& value);

} // namespace parlor
