#pragma once

#include "engine/cache/layer_cache.h"

#include <algorithm>
#include <memory>
#include <vector>

namespace parlor {

/// All the layers' memory of one sequence. A batch is staged, then committed; a stage that is not committed, as after
/// Stop, leaves the cache as it was.
class Cache {
public:
    static constexpr std::size_t maxSnapshots = 8;

    /// A layer that keeps nothing of its own has a null entry.
    Cache(std::vector<std::unique_ptr<LayerCache>> layers, const CacheOptions& options);

    const CacheOptions& options() const { return options_; }
    LayerCache& layer(std::size_t index) { return *layers_.at(index); }
    /// Has an empty cache drive one more layer, after its own. That layer must outlive its use.
    void attach(LayerCache& follower) { present_.push_back(&follower); }

    /// Tokens committed, including those that the ring has since forgotten.
    std::size_t length() const { return length_; }

    std::size_t sinks() const { return sinks_; }
    std::size_t allowedSinks(std::size_t wanted) const { return std::min(wanted, options_.capacity / 2); }
    /// A change empties a cache that has wrapped, since it changes what was seen.
    bool survivesSinks(std::size_t sinks) const { return sinks == sinks_ || furthest_ <= options_.capacity; }
    void setSinks(std::size_t sinks);

    /// Returns the positions of the next `tokens` tokens.
    Interval stage(std::size_t tokens);
    std::size_t staged() const { return staged_; }
    /// Keeps the stage's first `tokens`, and drops the rest. Recurrent layers must have their state after just those.
    void commit(std::size_t tokens);

    /// The longest length up to `length` that rewind() can reach: that length itself, a snapshot's, or 0.
    std::size_t reachable(std::size_t length) const;
    void rewind(std::size_t length);

    /// Whether every length within the latest batch is reachable. Recurrent state has only its end.
    bool rewindsWithinBatch() const;

    /// Keeps a length that is reachable now so, for as long as the snapshots' budget allows.
    void takeSnapshot(std::size_t length);
    void dropSnapshot(std::size_t length);
    /// For those taken from now on. A provisional snapshot replaces the one before it, and never pushes out the newest
    /// of the others.
    void makeSnapshotsProvisional(bool provisional) { takesProvisional_ = provisional; }

    void describe(Outline& outline) const;
    /// For an empty cache. Filling its blocks() then brings back the one that was described.
    void adopt(Outline& outline);
    std::vector<Block> blocks();
    /// Changes whenever the outline or the blocks may have.
    std::uint64_t revision() const { return revision_; }

private:
    bool areSnapshotsInBudget() const;
    void keepSnapshotsInBudget();

    std::vector<std::unique_ptr<LayerCache>> layers_;
    std::vector<LayerCache*> present_;
    CacheOptions options_;
    std::size_t length_ = 0;
    std::size_t staged_ = 0;
    std::size_t furthest_ = 0; ///< The end of the furthest stage since the cache was last empty.
    std::size_t sinks_ = 0;
    std::uint64_t revision_ = 0;
    std::vector<std::size_t> snapshots_; ///< Their lengths, rising.
    std::size_t provisional_ = 0;        ///< The one of them that is provisional, or 0.
    bool takesProvisional_ = false;
};

} // namespace parlor
