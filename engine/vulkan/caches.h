#pragma once

#include "engine/vulkan/addresses.h"

namespace parlor::vulkan {

/// A layer's cache in a GPU's memory. To be saved or filled, it is lent a copy in the host's.
class GpuCache : public CacheStore {
public:
    /// A failure is kept for the next batch to find, since only that can recover from it.
    void apply(const CacheEdit& edit) final;

protected:
    explicit GpuCache(Queue& queue) : queue_(queue) {}

    virtual void change(const CacheEdit& edit) = 0;
    /// Appends `count` blocks that lie one after another.
    void lend(Address start, std::size_t bytes, std::size_t count, BlockUse use, std::vector<Block>& blocks);
    /// For before any memory that has been lent changes.
    void endLoans();
    /// Keeps what it holds, and adds zeros. It takes more than is needed, up to `most`, so as to grow seldom.
    void grow(Memory& memory, std::size_t needed, std::size_t most);

    Queue& queue_;

private:
    struct Loan {
        Address start;
        std::vector<std::byte> bytes;
        BlockUse use;
    };

    std::vector<Loan> loans_;
};

/// A ring of slots, each with every head's key and then its value. Memory is taken as the ring fills.
class GpuKeysAndValues final : public GpuCache {
public:
    GpuKeysAndValues(Queue& queue, const KeyValueLayout& layout);

    /// The words that a vector of that width takes.
    static std::size_t wordsFor(WeightType type, std::size_t width);

    const KeyValueLayout& layout() const { return layout_; }
    std::size_t keyWords() const { return wordsFor(layout_.type, layout_.shape.keyWidth); }
    std::size_t headWords() const { return keyWords() + wordsFor(layout_.type, layout_.shape.valueWidth); }
    std::size_t slotWords() const { return layout_.shape.heads * headWords(); }

    /// The ring's start, with room for the positions below `end`.
    Address reach(std::size_t end);

    void listBlocks(const PagesInUse& pages, BlockUse use, std::vector<Block>& blocks) override;

private:
    struct Snapshot {
        Memory memory;
        std::map<std::size_t, std::size_t> places; ///< Of each page, among those that it has.
    };

    std::size_t pageBytes() const { return pageSlots * slotWords() * sizeof(float); }
    std::size_t ringBytes() const { return layout_.ring.slotCount / pageSlots * pageBytes(); }
    void change(const CacheEdit& edit) override;
    void save(Interval pages, Snapshot& snapshot);
    void blank(Interval positions);

    KeyValueLayout layout_;
    Memory memory_;
    std::map<std::size_t, Snapshot> snapshots_;
};

/// A recurrent layer's state. A batch reads the committed one and writes a second, so that it can be abandoned.
class GpuState final : public GpuCache {
public:
    /// Writes the state after some inputs.
    using Replay = std::function<void(GpuState& state, const Tensor& inputs)>;

    GpuState(Queue& queue, std::size_t floats)
        : GpuCache(queue), bytes_(std::max<std::size_t>(floats, 1) * sizeof(float)) {}

    /// Call it before each batch. A draft's inputs are copied, so that its first few can be replayed and committed.
    void stage(const Tensor& inputs, bool isDraft, Replay replay);
    Address before() const { return before_->address; }
    Address after() const { return after_->address; }

    void listBlocks(const PagesInUse& pages, BlockUse use, std::vector<Block>& blocks) override;

private:
    void prepare();
    void change(const CacheEdit& edit) override;

    std::size_t bytes_;
    Memory before_;
    Memory after_;
    std::map<std::size_t, Memory> snapshots_;
    Memory draftMemory_;
    Tensor draft_; ///< It has no rows unless a draft is staged.
    Replay replay_;
};

} // namespace parlor::vulkan
