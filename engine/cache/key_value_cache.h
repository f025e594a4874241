#pragma once

#include "engine/base/system/pages.h"
#include "engine/cache/layer_cache.h"

#include <map>
#include <vector>

namespace parlor {

struct KeyValueShape {
    std::size_t heads;
    std::size_t keyWidth; ///< 0 for a latent cache, whose values serve as keys too.
    std::size_t valueWidth;
    std::size_t window = 0; ///< 0 for none.
};

/// An attention layer's keys and values, in a ring of slots. Each head has its own run of pages:
///
///     keys    [keyWidth][pageSlots]      transposed, so that a vector holds one dimension of many slots
///     values  [pageSlots][valueStride]
///
/// Quantised keys lie as the values do, since a block must be written at once.
class KeyValueCache final : public LayerCache {
public:
    static constexpr std::size_t pageSlots = 64;

    KeyValueCache(const KeyValueShape& shape, const CacheOptions& options);
    static std::size_t bytesFor(const KeyValueShape& shape, const CacheOptions& options);

    const KeyValueShape& shape() const { return shape_; }
    const Ring& ring() const { return ring_; }
    WeightType type() const { return type_; }
    bool keysAreColumns() const { return shape_.keyWidth > 0 && !isQuantized(type_); }
    /// The numbers that are stored for a key, and for a value: its own, and then zeros.
    std::size_t keyStride() const;
    std::size_t valueStride() const;

    /// Stores a head's key and value, already in the cache's type, for a token of the staged batch. This is the only
    /// way to write, and the ring picks the slot, so the cache cannot be overrun.
    void store(std::size_t token, std::size_t head, const std::byte* key, const std::byte* value);

    const std::byte* keys(std::size_t head, std::size_t page) const { return memory_.data() + keysAt(head, page); }
    const std::byte* values(std::size_t head, std::size_t slot) const { return memory_.data() + valuesAt(head, slot); }

    void setSinks(std::size_t sinks) override;
    void stage(Interval positions) override;
    bool canRewind(std::size_t length) const override;
    bool rewindsWithinBatch() const override { return true; }
    void rewind(std::size_t length) override;
    void takeSnapshot(std::size_t length) override;
    void dropSnapshot(std::size_t length) override { snapshots_.erase(length); }
    std::size_t snapshotBytes() const override;
    void describe(std::size_t length, Outline& outline) const override;
    void adopt(std::size_t length, Outline& outline) override;
    void listBlocks(std::size_t length, std::vector<Block>& blocks) override;

private:
    /// Only the pages that the ring has overwritten since.
    struct Snapshot {
        std::size_t written;
        std::map<std::size_t, std::vector<std::byte>> pages;
    };

    std::size_t keysAt(std::size_t head, std::size_t page) const;
    std::size_t valuesAt(std::size_t head, std::size_t slot) const;
    std::size_t pageCount() const { return ring_.slotCount / pageSlots; }
    std::size_t pageBytes() const { return memory_.size() / pageCount(); }
    /// Until the ring has turned, what lies beyond the committed `length` is of no use.
    std::size_t worthSaving(std::size_t length) const { return written_ > ring_.slotCount ? written_ : length; }
    bool stillHolds(std::size_t length) const;
    void storeIn(std::size_t slot, std::size_t head, const std::byte* key, const std::byte* value);
    void blankBeyond(std::size_t length);
    void savePage(std::size_t page);
    template <typename Visit>
    void forEachPiece(std::size_t page, Visit visit);

    KeyValueShape shape_;
    WeightType type_;
    std::size_t keyBytes_;
    std::size_t valueBytes_;
    bool isWindow_;
    bool isHollow_;
    Ring ring_;
    Pages memory_;
    Interval staged_;
    std::size_t written_ = 0; ///< The furthest that the ring has turned; rewinding does not bring back what it lost.
    std::map<std::size_t, Snapshot> snapshots_;
};

} // namespace parlor
