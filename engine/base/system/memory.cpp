#include "engine/base/system/memory.h"

#include <fmt/core.h>

namespace parlor {

std::string describeBytes(std::uint64_t bytes) {
    const auto amount = static_cast<double>(bytes);
    if (amount >= 999.5e6)
        return fmt::format("{:.1f} GB", amount / 1e9);
    if (amount >= 999.5e3)
        return fmt::format("{:.0f} MB", amount / 1e6);
    return amount >= 1e3 ? fmt::format("{:.0f} kB", amount / 1e3) : fmt::format("{} bytes", bytes);
}

} // namespace parlor
