#pragma once

#include <cstddef>

namespace parlor {

constexpr std::size_t divideUp(std::size_t value, std::size_t divisor) {
    return (value + divisor - 1) / divisor;
}

constexpr std::size_t roundUp(std::size_t value, std::size_t multiple) {
    return divideUp(value, multiple) * multiple;
}

} // namespace parlor
