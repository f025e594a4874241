#pragma once

#include "engine/base/system/pages.h"
#include "engine/cache/shapes.h"
#include "engine/cache/store.h"

namespace parlor {

/// An attention layer's keys and values, in a ring of slots. Each head has its own run of pages:
///
///     keys    [keyWidth][pageSlots]      transposed, so that a vector holds one dimension of many slots
///     values  [pageSlots][valueStride]
///
/// Quantised keys lie as the values do, since a block must be written at once.
class KeyValueCache final : public CacheStore {
public:
    explicit KeyValueCache(const KeyValueLayout& layout);

    const KeyValueLayout& layout() const { return layout_; }
    bool keysAreColumns() const { return layout_.shape.keyWidth > 0 && !isQuantized(layout_.type); }

    /// Stores a head's key and value, already in the cache's type. This is the only way to write, and the ring picks
    /// the slot, so no position can overrun the cache.
    void store(std::size_t position, std::size_t head, const std::byte* key, const std::byte* value);

    const std::byte* keys(std::size_t head, std::size_t page) const { return memory_.data() + keysAt(head, page); }
    const std::byte* values(std::size_t head, std::size_t slot) const { return memory_.data() + valuesAt(head, slot); }

    void apply(const CacheEdit& edit) override;
    void listBlocks(const PagesInUse& pages, BlockUse use, std::vector<Block>& blocks) override;

private:
    using SavedPages = std::map<std::size_t, std::vector<std::byte>>;

    std::size_t keysAt(std::size_t head, std::size_t page) const {
        return (head * layout_.ring.slotCount + page * pageSlots) * keyBytes_;
    }
    std::size_t valuesAt(std::size_t head, std::size_t slot) const {
        return keysAt(layout_.shape.heads, 0) + (head * layout_.ring.slotCount + slot) * valueBytes_;
    }
    Block piecesOf(std::size_t page);
    void save(Interval pages, SavedPages& snapshot);
    void restore(const SavedPages& snapshot);
    void blank(Interval positions);

    KeyValueLayout layout_;
    std::size_t keyBytes_;
    std::size_t valueBytes_;
    Pages memory_;
    std::map<std::size_t, SavedPages> snapshots_;
};

} // namespace parlor
