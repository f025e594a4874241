#pragma once

#include "engine/cluster/cluster.h"
#include "engine/model/forward.h"

namespace parlor::cluster {

/// A sequence whose caches are on the ranks.
///
/// Parlor keeps a hollow Cache of every layer, which decides what can be reached and which snapshots stay exactly as it
/// would on one machine. This is one more layer of that cache. It notes the calls that it gets, and they travel with
/// the next batch, so that only forward() waits or fails.
class RemoteSequence final : private LayerCache {
public:
    /// `cache` is hollow and empty.
    RemoteSequence(Cluster& cluster, Cache& cache);
    ~RemoteSequence() override { cluster_.closeSequence(id_); }

    /// As parlor::forward(), but a batch without logits is only sent on its way, so that the next can follow it.
    bool forward(const Batch& batch, std::size_t logitRows, int threads, const std::stop_token& stop);

    /// How much of a prompt to send at once.
    std::size_t batchFor(std::size_t promptTokens) const;

private:
    using Kind = CacheCall::Kind;

    void setSinks(std::size_t sinks) override { calls_.push_back({Kind::SetSinks, sinks}); }
    void commit(std::size_t end) override { calls_.push_back({Kind::Commit, end}); }
    void rewind(std::size_t length) override { calls_.push_back({Kind::Rewind, length}); }
    void takeSnapshot(std::size_t length) override { calls_.push_back({Kind::TakeSnapshot, length}); }
    void dropSnapshot(std::size_t length) override { calls_.push_back({Kind::DropSnapshot, length}); }

    void stage(Interval /*positions*/) override {}
    bool canRewind(std::size_t /*length*/) const override { return true; }
    bool rewindsWithinBatch() const override { return true; }
    std::size_t snapshotBytes() const override { return 0; }
    void describe(std::size_t /*length*/, Outline& /*outline*/) const override {}
    void adopt(std::size_t /*length*/, Outline& /*outline*/) override {}
    void listBlocks(std::size_t /*length*/, std::vector<Block>& /*blocks*/) override {}

    Cluster& cluster_;
    Cache& cache_;
    std::uint64_t id_;
    std::vector<CacheCall> calls_;
};

} // namespace parlor::cluster
