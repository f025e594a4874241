#pragma once

#include "engine/cache/image.h"
#include "engine/cache/ring.h"
#include "engine/quant/weight_type.h"

namespace parlor {

struct CacheOptions {
    std::size_t capacity;
    std::size_t batch;             ///< The most tokens that are staged at once.
    WeightType type;               ///< F16, F32 or Q8_0.
    std::size_t snapshotBytes = 0; ///< For all snapshots together. 0 keeps just the newest, whatever it takes.
    bool isHollow = false;         ///< It keeps the books for caches in other processes, and holds no numbers.
};

/// What one layer remembers of the tokens so far. Cache drives these calls, for all layers in step.
///
/// A snapshot is named by the length at which it was taken.
class LayerCache {
public:
    LayerCache() = default;
    virtual ~LayerCache() = default;
    LayerCache(const LayerCache&) = delete;
    LayerCache& operator=(const LayerCache&) = delete;

    virtual void setSinks(std::size_t /*sinks*/) {}

    /// Opens the positions that follow the committed ones for writing. Until commit(), that can be abandoned.
    virtual void stage(Interval positions) = 0;
    /// Keeps the staged positions before `end`.
    virtual void commit(std::size_t /*end*/) {}

    /// Whether rewind() can reach a length, with or without a snapshot's help. 0 always can be.
    virtual bool canRewind(std::size_t length) const = 0;
    virtual bool rewindsWithinBatch() const = 0;
    virtual void rewind(std::size_t length) = 0;

    virtual void takeSnapshot(std::size_t length) = 0;
    virtual void dropSnapshot(std::size_t length) = 0;
    virtual std::size_t snapshotBytes() const = 0;

    /// For saving, at the committed `length`. After adopt(), filling the blocks brings back what was described.
    virtual void describe(std::size_t length, Outline& outline) const = 0;
    virtual void adopt(std::size_t length, Outline& outline) = 0;
    virtual void listBlocks(std::size_t length, std::vector<Block>& blocks) = 0;
};

} // namespace parlor
