#pragma once

#include "engine/base/interval.h"

#include <cstddef>

namespace parlor {

/// Which earlier positions a position sees, and the slot that each is kept in.
///
/// With capacity C and S sinks, position p sees the first S positions and the latest C − S, itself included. The ring
/// has spare slots beyond C, so a batch is written where it belongs at once, over positions that none of it sees:
///
///     slots:  │ sinks │ … newest │ staged batch │ forgotten │ oldest seen … │
struct Ring {
    std::size_t capacity;
    std::size_t slotCount; ///< At least the capacity plus the longest batch, less one.
    std::size_t sinks = 0;

    std::size_t slotOf(std::size_t position) const;

    Interval sinksSeenFrom(std::size_t position) const;
    Interval recentSeenFrom(std::size_t position) const;

    /// The oldest position past the sinks that is still held, once `written` positions have been.
    std::size_t oldestHeld(std::size_t written) const;
};

} // namespace parlor
