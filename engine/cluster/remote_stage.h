#pragma once

#include "engine/cluster/cluster.h"
#include "engine/stages/stage.h"

namespace parlor::cluster {

/// All of a model's layers, on the ranks of a cluster, and so its pipeline's only stage. Each rank has a stage of its
/// own for its share.
class RemoteStage final : public Stage {
public:
    /// The cluster must outlive it.
    explicit RemoteStage(Cluster& cluster) : cluster_(cluster) {}

    std::unique_ptr<CacheStore> makeCaches(const CacheOptions& options) override;
    /// A batch that needs no logits is only sent on its way, so that the next can follow it.
    bool run(const StagedBatch& batch, std::vector<float>& hidden, const std::stop_token& stop) override;
    void finish() override { cluster_.finish(); }
    std::size_t bestBatch(std::size_t promptTokens, std::size_t most) const override;

private:
    Cluster& cluster_;
};

} // namespace parlor::cluster
