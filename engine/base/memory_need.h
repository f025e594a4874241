#pragma once

#include <algorithm>
#include <cstdint>

namespace parlor {

/// The bytes that a model, a session or both take. A MemoryPlan gives them. Of a model that is known only by its size,
/// `weights` alone is set.
struct MemoryNeed {
    /// Packed weights cannot be paged out, so this much is left for everything else.
    static constexpr std::uint64_t headroom = 300'000'000;

    std::uint64_t weights = 0;
    std::uint64_t cache = 0;
    std::uint64_t snapshots = 0;
    std::uint64_t draft = 0; ///< The weights and cache of the draft model or prediction head.

    std::uint64_t total() const { return weights + cache + snapshots + draft; }
    std::uint64_t withHeadroom() const { return total() + std::min(total(), headroom); }
    bool fitsIn(std::uint64_t bytes) const { return withHeadroom() <= bytes; }
};

} // namespace parlor
