#pragma once

#include "engine/base/interval.h"
#include "engine/cache/image.h"

#include <map>
#include <memory>

namespace parlor {

/// A change to a cache's numbers, as its Cache has decided it. A store ignores those that are not about what it holds.
struct CacheEdit {
    enum class Kind {
        Commit,       ///< Keep the positions in `range`, which start the staged batch.
        SetSinks,     ///< The positions in `range` are pinned.
        SaveState,    ///< Copy the recurrent state into `snapshot`.
        RestoreState, ///< Bring it back from there. Snapshot 0 is the empty cache.
        SavePages,    ///< Copy the pages in `range` of `ring` into `snapshot`, before they are overwritten.
        RestorePages, ///< Bring back all the pages of `ring` that `snapshot` has.
        Blank,        ///< Overwrite the positions in `range` of `ring` with zeros.
        DropSnapshot,
        EndLoan, ///< The blocks that were listed have been saved, or filled.
    };

    Kind kind = Kind::Commit;
    Interval range = {};
    std::size_t snapshot = 0; ///< Named by the length at which it was taken.
    std::size_t ring = 0;     ///< Named by its capacity, since layers with the same window have the same ring.
};

/// For each ring, by its capacity: how many of its pages hold something.
using PagesInUse = std::map<std::size_t, std::size_t>;

enum class BlockUse { Saving, Filling };

/// Holds the numbers that one sequence has left in some layers. It makes no decisions.
class CacheStore {
public:
    CacheStore() = default;
    virtual ~CacheStore() = default;
    CacheStore(const CacheStore&) = delete;
    CacheStore& operator=(const CacheStore&) = delete;

    virtual void apply(const CacheEdit& edit) = 0;

    /// Appends its memory, snapshots too, or a copy that stands for it. They last until its next edit or batch.
    virtual void listBlocks(const PagesInUse& pages, BlockUse use, std::vector<Block>& blocks) = 0;
};

/// Several stores as one: those of a stage's layers, or of a model's stages.
class CacheStores final : public CacheStore {
public:
    /// A layer that keeps nothing has a null entry.
    explicit CacheStores(std::vector<std::unique_ptr<CacheStore>> parts) : parts_(std::move(parts)) {}

    CacheStore* part(std::size_t index) const { return parts_.at(index).get(); }
    std::size_t size() const { return parts_.size(); }
    void replace(std::vector<std::unique_ptr<CacheStore>> parts) { parts_ = std::move(parts); }

    void apply(const CacheEdit& edit) override {
        for (const auto& part : parts_)
            if (part)
                part->apply(edit);
    }

    void listBlocks(const PagesInUse& pages, BlockUse use, std::vector<Block>& blocks) override {
        for (const auto& part : parts_)
            if (part)
                part->listBlocks(pages, use, blocks);
    }

private:
    std::vector<std::unique_ptr<CacheStore>> parts_;
};

} // namespace parlor
