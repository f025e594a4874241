#pragma once

#include "engine/cache/shapes.h"
#include "engine/cache/store.h"

#include <set>

namespace parlor {

/// How far a ring has turned, and which of its pages each snapshot has had to keep. All the layers that have the same
/// window share one.
class RingHistory {
public:
    RingHistory(const KeyValueLayout& firstLayer, CacheStore& store);

    std::size_t capacity() const { return ring_.capacity; }
    void addLayer(const KeyValueLayout& layer) { pageBytes_ += layer.pageBytes(); }

    void setSinks(std::size_t sinks) { ring_.sinks = keepsSinks_ ? sinks : 0; }
    /// Saves the pages that these positions are about to overwrite.
    void stage(Interval positions);

    bool canRewind(std::size_t length) const { return stillHolds(length) || snapshots_.contains(length); }
    void rewind(std::size_t length);

    void takeSnapshot(std::size_t length) { snapshots_.try_emplace(length, Snapshot{written_}); }
    void dropSnapshot(std::size_t length) { snapshots_.erase(length); }
    std::size_t snapshotBytes() const;

    /// For saving, at the committed `length`. adopt() expects the described snapshots to have been taken.
    void describe(std::size_t length, Outline& outline) const;
    void adopt(Outline& outline);
    std::size_t pagesInUse(std::size_t length) const;
    /// Pages are saved whole, and text that the user took back must not go with them.
    void blankBeyond(std::size_t length);

private:
    struct Snapshot {
        std::size_t written;
        std::set<std::size_t> pages = {}; ///< Only those that the ring has overwritten since.
    };

    std::size_t pageCount() const { return ring_.slotCount / pageSlots; }
    bool hasTurned() const { return written_ > ring_.slotCount; }
    /// Until the ring has turned, what lies beyond the committed `length` is of no use.
    std::size_t worthSaving(std::size_t length) const { return hasTurned() ? written_ : length; }
    bool stillHolds(std::size_t length) const;
    void savePage(std::size_t snapshot, std::size_t page);

    CacheStore* store_;
    Ring ring_;
    bool keepsSinks_;
    std::size_t pageBytes_;
    std::size_t written_ = 0; ///< The furthest position so far. Rewinding does not bring back what that overwrote.
    std::map<std::size_t, Snapshot> snapshots_;
};

} // namespace parlor
