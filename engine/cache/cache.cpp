#include "engine/cache/cache.h"

#include <algorithm>
#include <stdexcept>

namespace parlor {
namespace {

constexpr std::uint64_t longestSaved = 1U << 30; ///< A session counts its tokens in an int.

} // namespace

Cache::Cache(std::span<const CacheShape> layers, const CacheOptions& options,
             std::vector<std::unique_ptr<CacheStore>> stores)
    : stores_(std::move(stores)), options_(options) {
    for (const CacheShape& layer : layers) {
        if (const auto* state = std::get_if<StateShape>(&layer)) {
            stateBytes_ += state->floats * sizeof(float);
        } else if (const auto* keysAndValues = std::get_if<KeyValueShape>(&layer)) {
            const KeyValueLayout layout(*keysAndValues, options);
            const auto ring = std::ranges::find(rings_, layout.ring.capacity, &RingHistory::capacity);
            if (ring != rings_.end())
                ring->addLayer(layout);
            else
                rings_.emplace_back(layout, stores_);
        }
    }
}

void Cache::moveTo(std::vector<std::unique_ptr<CacheStore>> stores) {
    rewind(0);
    deepest_ = 0;
    stores_.replace(std::move(stores));
    stores_.apply({CacheEdit::Kind::SetSinks, {0, sinks_}});
}

void Cache::setSinks(std::size_t sinks) {
    sinks = allowedSinks(sinks);
    if (sinks == sinks_)
        return;
    if (!survivesSinks(sinks))
        rewind(0);
    ++revision_;
    sinks_ = sinks;
    for (RingHistory& ring : rings_)
        ring.setSinks(sinks);
    stores_.apply({CacheEdit::Kind::SetSinks, {0, sinks}});
}

Interval Cache::stage(std::size_t tokens) {
    if (tokens > options_.longestBatch())
        throw std::logic_error("The batch is longer than the cache was made for.");
    const Interval positions{length_, length_ + tokens};
    ++revision_;
    staged_ = tokens;
    furthest_ = std::max(furthest_, positions.end);
    deepest_ = std::max(deepest_, furthest_);
    for (RingHistory& ring : rings_)
        ring.stage(positions);
    keepSnapshotsInBudget();
    return positions;
}

void Cache::commit(std::size_t tokens) {
    if (tokens > staged_)
        throw std::logic_error("More tokens are committed than were staged.");
    ++revision_;
    stores_.apply({CacheEdit::Kind::Commit, {length_, length_ + tokens}});
    length_ += tokens;
    staged_ = 0;
}

std::size_t Cache::reachable(std::size_t length) const {
    length = std::min(length, length_);
    const bool hasState = stateBytes_ == 0 || length == length_;
    if (hasState && std::ranges::all_of(rings_, [&](const RingHistory& ring) { return ring.canRewind(length); }))
        return length;
    const auto later = std::ranges::upper_bound(snapshots_, length);
    return later == snapshots_.begin() ? 0 : *std::prev(later);
}

void Cache::rewind(std::size_t length) {
    if (reachable(length) != length)
        throw std::logic_error("The cache cannot go back to that length.");
    while (!snapshots_.empty() && snapshots_.back() > length)
        dropSnapshot(snapshots_.back());
    for (RingHistory& ring : rings_)
        ring.rewind(length);
    if (length != length_)
        stores_.apply({.kind = CacheEdit::Kind::RestoreState, .snapshot = length});
    ++revision_;
    length_ = length;
    staged_ = 0;
    if (length == 0)
        furthest_ = 0;
}

void Cache::takeSnapshot(std::size_t length) {
    if (length == 0 || reachable(length) != length || (!snapshots_.empty() && snapshots_.back() >= length))
        return;
    ++revision_;
    if (takesProvisional_) {
        if (provisional_ > 0)
            dropSnapshot(provisional_);
        provisional_ = length;
    }
    keepSnapshot(length);
    keepSnapshotsInBudget();
}

void Cache::keepSnapshot(std::size_t length) {
    snapshots_.push_back(length);
    for (RingHistory& ring : rings_)
        ring.takeSnapshot(length);
    stores_.apply({.kind = CacheEdit::Kind::SaveState, .snapshot = length});
}

void Cache::describe(Outline& outline) const {
    for (const std::size_t number : {sinks_, length_, furthest_, provisional_})
        outline.put(number);
    outline.putList(snapshots_);
    for (const RingHistory& ring : rings_)
        ring.describe(length_, outline);
}

void Cache::adopt(Outline& outline) {
    ++revision_;
    setSinks(outline.take());
    const std::size_t length = outline.take(longestSaved);
    const std::size_t furthest = outline.take(longestSaved);
    const std::size_t provisional = outline.take(length + 1);
    // Each snapshot takes memory, and rewinding relies on their order.
    const auto snapshots = outline.takeList<std::size_t>(length + 1);
    if (snapshots.size() > maxSnapshots || std::ranges::count(snapshots, 0U) > 0 ||
        std::ranges::adjacent_find(snapshots, std::greater_equal()) != snapshots.end())
        throw Error("The saved cache has impossible snapshots.");
    length_ = length;
    furthest_ = furthest;
    deepest_ = std::max(deepest_, furthest > options_.capacity ? furthest : length);
    provisional_ = provisional;
    for (const std::size_t snapshot : snapshots)
        keepSnapshot(snapshot);
    for (RingHistory& ring : rings_)
        ring.adopt(outline);
}

std::vector<Block> Cache::blocks(BlockUse use) {
    PagesInUse pages;
    for (RingHistory& ring : rings_) {
        ring.blankBeyond(length_);
        pages[ring.capacity()] = ring.pagesInUse(length_);
    }
    std::vector<Block> blocks;
    stores_.listBlocks(pages, use, blocks);
    return blocks;
}

void Cache::dropSnapshot(std::size_t length) {
    ++revision_;
    for (RingHistory& ring : rings_)
        ring.dropSnapshot(length);
    stores_.apply({.kind = CacheEdit::Kind::DropSnapshot, .snapshot = length});
    std::erase(snapshots_, length);
    if (length == provisional_)
        provisional_ = 0;
}

std::size_t Cache::snapshotBytes() const {
    std::size_t bytes = snapshots_.size() * stateBytes_;
    for (const RingHistory& ring : rings_)
        bytes += ring.snapshotBytes();
    return bytes;
}

bool Cache::areSnapshotsInBudget() const {
    if (options_.snapshotBytes == 0)
        return snapshots_.size() <= 1;
    return snapshotBytes() <= options_.snapshotBytes && snapshots_.size() <= maxSnapshots;
}

void Cache::keepSnapshotsInBudget() {
    while (!snapshots_.empty() && !areSnapshotsInBudget())
        dropSnapshot(snapshots_.size() == 2 && provisional_ > 0 ? provisional_ : snapshots_.front());
}

} // namespace parlor
