#pragma once

#include "engine/cache/ring_history.h"

#include <algorithm>
#include <memory>
#include <vector>

namespace parlor {

/// The layers' memory of one sequence. It decides what is kept and how far back the sequence can go, from the layers'
/// shapes alone, and tells its stores, which hold the numbers.
///
/// A batch is staged, then committed; one that is not committed, as after Stop, leaves the cache as it was.
class Cache {
public:
    static constexpr std::size_t maxSnapshots = 8;

    Cache(std::span<const CacheShape> layers, const CacheOptions& options,
          std::vector<std::unique_ptr<CacheStore>> stores);

    const CacheOptions& options() const { return options_; }
    CacheStore& store(std::size_t index) const { return *stores_.part(index); }
    CacheStore& lastStore() const { return store(stores_.size() - 1); }
    /// Empties it, and has it keep its numbers in these from now on.
    void moveTo(std::vector<std::unique_ptr<CacheStore>> stores);

    /// Tokens committed, including those that the ring has since forgotten.
    std::size_t length() const { return length_; }

    /// The furthest that it has ever reached. Going back frees no memory.
    std::size_t deepest() const { return deepest_; }
    std::size_t snapshotBytes() const;

    std::size_t sinks() const { return sinks_; }
    std::size_t allowedSinks(std::size_t wanted) const { return std::min(wanted, options_.capacity / 2); }
    /// A change empties a cache that has wrapped, since it changes what was seen.
    bool survivesSinks(std::size_t sinks) const { return sinks == sinks_ || furthest_ <= options_.capacity; }
    void setSinks(std::size_t sinks);

    /// Returns the positions of the next `tokens` tokens.
    Interval stage(std::size_t tokens);
    /// Keeps the first `tokens` of the staged batch. Only a draft may be kept in part.
    void commit(std::size_t tokens);

    /// The longest length up to `length` that rewind() can reach: that length itself, a snapshot's, or 0.
    std::size_t reachable(std::size_t length) const;
    void rewind(std::size_t length);

    /// Whether every length within the latest batch is reachable. Recurrent state has only its end.
    bool rewindsWithinBatch() const { return stateBytes_ == 0; }

    /// Keeps a length that is reachable now so, for as long as the snapshots' budget allows.
    void takeSnapshot(std::size_t length);
    void dropSnapshot(std::size_t length);
    /// For those taken from now on. A provisional snapshot replaces the one before it, and never pushes out the newest
    /// of the others.
    void makeSnapshotsProvisional(bool provisional) { takesProvisional_ = provisional; }

    void describe(Outline& outline) const;
    /// For an empty cache. Filling its blocks() then brings back the one that was described.
    void adopt(Outline& outline);
    std::vector<Block> blocks(BlockUse use);
    /// For once they have been saved or filled.
    void endLoan() { stores_.apply({CacheEdit::Kind::EndLoan}); }
    /// Changes whenever the outline or the blocks may have.
    std::uint64_t revision() const { return revision_; }

private:
    void keepSnapshot(std::size_t length);
    bool areSnapshotsInBudget() const;
    void keepSnapshotsInBudget();

    CacheStores stores_;
    std::vector<RingHistory> rings_;
    std::size_t stateBytes_ = 0; ///< Of all the recurrent layers.
    CacheOptions options_;
    std::size_t length_ = 0;
    std::size_t staged_ = 0;
    std::size_t furthest_ = 0; ///< The end of the furthest batch since the cache was last empty.
    std::size_t deepest_ = 0;
    std::size_t sinks_ = 0;
    std::uint64_t revision_ = 0;
    std::vector<std::size_t> snapshots_; ///< Their lengths, rising.
    std::size_t provisional_ = 0;        ///< The one of them that is provisional, or 0.
    bool takesProvisional_ = false;
};

} // namespace parlor
