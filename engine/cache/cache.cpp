#include "engine/cache/cache.h"

#include <algorithm>
#include <stdexcept>

namespace parlor {
namespace {

constexpr std::uint64_t longestSaved = 1U << 30; ///< A session counts its tokens in an int.

} // namespace

Cache::Cache(std::vector<std::unique_ptr<LayerCache>> layers, const CacheOptions& options)
    : layers_(std::move(layers)), options_(options) {
    for (const auto& layer : layers_)
        if (layer)
            present_.push_back(layer.get());
}

void Cache::setSinks(std::size_t sinks) {
    sinks = allowedSinks(sinks);
    if (sinks == sinks_)
        return;
    if (!survivesSinks(sinks))
        rewind(0);
    ++revision_;
    sinks_ = sinks;
    for (LayerCache* layer : present_)
        layer->setSinks(sinks);
}

Interval Cache::stage(std::size_t tokens) {
    if (tokens > options_.batch)
        throw std::logic_error("The batch is longer than the cache was made for.");
    const Interval positions{length_, length_ + tokens};
    ++revision_;
    staged_ = tokens;
    furthest_ = std::max(furthest_, positions.end);
    for (LayerCache* layer : present_)
        layer->stage(positions);
    keepSnapshotsInBudget();
    return positions;
}

void Cache::commit(std::size_t tokens) {
    if (tokens > staged_)
        throw std::logic_error("More tokens are committed than were staged.");
    ++revision_;
    length_ += tokens;
    staged_ = 0;
    for (LayerCache* layer : present_)
        layer->commit(length_);
}

std::size_t Cache::reachable(std::size_t length) const {
    length = std::min(length, length_);
    if (std::ranges::all_of(present_, [&](const LayerCache* layer) { return layer->canRewind(length); }))
        return length;
    const auto later = std::ranges::upper_bound(snapshots_, length);
    return later == snapshots_.begin() ? 0 : *std::prev(later);
}

void Cache::rewind(std::size_t length) {
    if (reachable(length) != length)
        throw std::logic_error("The cache cannot go back to that length.");
    while (!snapshots_.empty() && snapshots_.back() > length)
        dropSnapshot(snapshots_.back());
    for (LayerCache* layer : present_)
        layer->rewind(length);
    ++revision_;
    length_ = length;
    staged_ = 0;
    if (length == 0)
        furthest_ = 0;
}

bool Cache::rewindsWithinBatch() const {
    return std::ranges::all_of(present_, &LayerCache::rewindsWithinBatch);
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
    snapshots_.push_back(length);
    for (LayerCache* layer : present_)
        layer->takeSnapshot(length);
    keepSnapshotsInBudget();
}

void Cache::describe(Outline& outline) const {
    for (const std::size_t number : {sinks_, length_, furthest_, provisional_})
        outline.put(number);
    outline.putList(snapshots_);
    for (const LayerCache* layer : present_)
        layer->describe(length_, outline);
}

void Cache::adopt(Outline& outline) {
    ++revision_;
    setSinks(outline.take());
    const std::size_t length = outline.take(longestSaved);
    const std::size_t furthest = outline.take(longestSaved);
    const std::size_t provisional = outline.take(length + 1);
    // Each snapshot takes memory, and rewinding relies on their order.
    auto snapshots = outline.takeList<std::size_t>(length + 1);
    if (snapshots.size() > maxSnapshots || std::ranges::count(snapshots, 0U) > 0 ||
        std::ranges::adjacent_find(snapshots, std::greater_equal()) != snapshots.end())
        throw Error("The saved cache has impossible snapshots.");
    length_ = length;
    furthest_ = furthest;
    provisional_ = provisional;
    snapshots_ = std::move(snapshots);
    for (LayerCache* layer : present_) {
        for (const std::size_t taken : snapshots_)
            layer->takeSnapshot(taken);
        layer->adopt(length_, outline);
    }
}

std::vector<Block> Cache::blocks() {
    std::vector<Block> blocks;
    for (LayerCache* layer : present_)
        layer->listBlocks(length_, blocks);
    return blocks;
}

void Cache::dropSnapshot(std::size_t length) {
    for (LayerCache* layer : present_)
        layer->dropSnapshot(length);
    std::erase(snapshots_, length);
    if (length == provisional_)
        provisional_ = 0;
}

bool Cache::areSnapshotsInBudget() const {
    if (options_.snapshotBytes == 0)
        return snapshots_.size() <= 1;
    std::size_t bytes = 0;
    for (const LayerCache* layer : present_)
        bytes += layer->snapshotBytes();
    return bytes <= options_.snapshotBytes && snapshots_.size() <= maxSnapshots;
}

void Cache::keepSnapshotsInBudget() {
    while (!snapshots_.empty() && !areSnapshotsInBudget())
        dropSnapshot(snapshots_.size() == 2 && provisional_ > 0 ? provisional_ : snapshots_.front());
}

} // namespace parlor
