#pragma once

#include <cstddef>

namespace parlor {

/// A half-open range of positions, slots or rows.
struct Interval {
    std::size_t begin = 0;
    std::size_t end = 0;

    std::size_t size() const { return end > begin ? end - begin : 0; }
    bool operator==(const Interval&) const = default;
};

} // namespace parlor
