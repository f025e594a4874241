#pragma once

#include "engine/cache/layer_cache.h"

#include <map>
#include <span>
#include <vector>

namespace parlor {

/// A state of fixed size that every token changes. A batch reads the committed state and writes a second one, so it can
/// be abandoned; any earlier length needs a snapshot. A draft leaves its inputs here, to be replayed in part.
class RecurrentCache final : public LayerCache {
public:
    RecurrentCache(std::size_t size, const CacheOptions& options)
        : size_(size), before_(options.isHollow ? 0 : size), after_(before_) {}
    static std::size_t bytesFor(std::size_t size) { return 2 * size * sizeof(float); }

    std::span<const float> before() const { return before_; }
    /// The staged batch must fill all of it.
    std::span<float> after() { return after_; }

    std::vector<float>& draftInputs() { return draftInputs_; }

    void stage(Interval /*positions*/) override {}
    void commit(std::size_t end) override;
    bool canRewind(std::size_t length) const override;
    bool rewindsWithinBatch() const override { return false; }
    void rewind(std::size_t length) override;
    void takeSnapshot(std::size_t length) override { snapshots_[length] = before_; }
    void dropSnapshot(std::size_t length) override { snapshots_.erase(length); }
    std::size_t snapshotBytes() const override { return snapshots_.size() * size_ * sizeof(float); }
    void describe(std::size_t /*length*/, Outline& /*outline*/) const override {}
    void adopt(std::size_t length, Outline& /*outline*/) override { length_ = length; }
    void listBlocks(std::size_t length, std::vector<Block>& blocks) override;

private:
    std::size_t size_;
    std::vector<float> before_;
    std::vector<float> after_;
    std::vector<float> draftInputs_;
    std::size_t length_ = 0;
    std::map<std::size_t, std::vector<float>> snapshots_;
};

} // namespace parlor
