#pragma once

#include "engine/cache/store.h"
#include "engine/cpu/rows.h"

namespace parlor {

/// A state of fixed size that every token changes. A batch reads the committed state and writes a second one, so it can
/// be abandoned; any earlier length needs a snapshot.
class RecurrentCache final : public CacheStore {
public:
    /// Writes the state after some inputs.
    using Replay = std::function<void(RecurrentCache& cache, const Rows& inputs)>;

    explicit RecurrentCache(std::size_t size) : before_(size), after_(size) {}

    std::span<const float> before() const { return before_; }
    /// The staged batch must fill all of it.
    std::span<float> after() { return after_; }

    /// Call it before each batch. A draft's inputs are copied, so that its first few can be replayed and committed.
    void stage(const Rows& inputs, bool isDraft, Replay replay);

    void apply(const CacheEdit& edit) override;
    void listBlocks(const PagesInUse& pages, BlockUse use, std::vector<Block>& blocks) override;

private:
    void commit(std::size_t tokens);
    void restore(std::size_t snapshot);

    std::vector<float> before_;
    std::vector<float> after_;
    std::map<std::size_t, std::vector<float>> snapshots_;
    std::vector<float> draftNumbers_;
    Rows draft_; ///< A view of those numbers. It has no tokens unless a draft is staged.
    Replay replay_;
};

} // namespace parlor
