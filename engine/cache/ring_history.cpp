#include "engine/cache/ring_history.h"

#include "engine/base/arithmetic.h"

#include <algorithm>

namespace parlor {

RingHistory::RingHistory(const KeyValueLayout& firstLayer, CacheStore& store)
    : store_(&store), ring_(firstLayer.ring), keepsSinks_(firstLayer.keepsSinks), pageBytes_(firstLayer.pageBytes()) {}

void RingHistory::stage(Interval positions) {
    written_ = std::max(written_, positions.end);
    for (const auto& [snapshot, kept] : snapshots_)
        for (std::size_t position = std::max(positions.begin, ring_.slotCount); position < positions.end; ++position)
            savePage(snapshot, ring_.slotOf(position) / pageSlots);
}

void RingHistory::savePage(std::size_t snapshot, std::size_t page) {
    auto& pages = snapshots_.at(snapshot).pages;
    if (pages.contains(page))
        return;
    // Noted only afterwards, so that a copy which runs out of memory is made again.
    store_->apply({CacheEdit::Kind::SavePages, {page, page + 1}, snapshot, capacity()});
    pages.insert(page);
}

bool RingHistory::stillHolds(std::size_t length) const {
    return length <= ring_.sinks || ring_.oldestHeld(written_) <= ring_.recentSeenFrom(length).begin;
}

void RingHistory::rewind(std::size_t length) {
    if (length <= ring_.sinks) {
        written_ = length;
    } else if (!stillHolds(length)) {
        written_ = snapshots_.at(length).written;
        store_->apply({.kind = CacheEdit::Kind::RestorePages, .snapshot = length, .ring = capacity()});
    } else if (hasTurned()) {
        blankBeyond(length); // Now, before a snapshot copies those pages.
    }
}

std::size_t RingHistory::snapshotBytes() const {
    std::size_t pages = 0;
    for (const auto& [snapshot, kept] : snapshots_)
        pages += kept.pages.size();
    return pages * pageBytes_;
}

void RingHistory::describe(std::size_t length, Outline& outline) const {
    outline.put(worthSaving(length));
    for (const auto& [snapshot, kept] : snapshots_) {
        outline.put(kept.written);
        outline.putList(kept.pages);
    }
}

void RingHistory::adopt(Outline& outline) {
    written_ = outline.take();
    for (auto& [snapshot, kept] : snapshots_) {
        kept.written = outline.take();
        // Saving a page makes the room that the file then fills.
        for (const std::size_t page : outline.takeList<std::size_t>(pageCount()))
            savePage(snapshot, page);
    }
}

std::size_t RingHistory::pagesInUse(std::size_t length) const {
    return std::min(divideUp(worthSaving(length), pageSlots), pageCount());
}

void RingHistory::blankBeyond(std::size_t length) {
    const std::size_t end = hasTurned() ? written_ : std::min(roundUp(length, pageSlots), ring_.slotCount);
    store_->apply({.kind = CacheEdit::Kind::Blank,
                   .range = {length, std::min(end, length + ring_.slotCount)},
                   .ring = capacity()});
}

} // namespace parlor
