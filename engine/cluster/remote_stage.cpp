#include "engine/cluster/remote_stage.h"

#include "engine/base/arithmetic.h"

#include <algorithm>
#include <cmath>

namespace parlor::cluster {
namespace {

/// A sequence's caches on the ranks. Edits travel with its next batch, so that only running a batch waits or fails.
class RemoteCaches final : public CacheStore {
public:
    RemoteCaches(Cluster& cluster, const CacheOptions& options)
        : cluster_(cluster), id_(cluster.openSequence()), options_(options) {}
    ~RemoteCaches() override { cluster_.closeSequence(id_); }

    void apply(const CacheEdit& edit) override { edits_.push_back(edit); }
    void listBlocks(const PagesInUse& /*pages*/, BlockUse /*use*/, std::vector<Block>& /*blocks*/) override {
        throw Error("The cache of a model that is spread over hosts cannot be saved.");
    }

    ReadSegment messageFor(const StagedSegment& segment) {
        return {.sequence = id_,
                .cache = options_,
                .edits = std::exchange(edits_, {}),
                .tokens = {segment.tokens.begin(), segment.tokens.end()},
                .position = segment.position,
                .logitRows = segment.logitRows,
                .isDraft = segment.isDraft,
                .isLong = segment.isLong};
    }

private:
    Cluster& cluster_;
    std::uint64_t id_;
    CacheOptions options_;
    std::vector<CacheEdit> edits_;
};

} // namespace

std::unique_ptr<CacheStore> RemoteStage::makeCaches(const CacheOptions& options) {
    return std::make_unique<RemoteCaches>(cluster_, options);
}

bool RemoteStage::run(const StagedBatch& batch, std::vector<float>& /*hidden*/, const std::stop_token& stop) {
    if (stop.stop_requested() || !cluster_.awaitRoom(stop))
        return false;
    Read read{.threads = batch.threads};
    for (const StagedSegment& segment : batch.segments)
        read.segments.push_back(static_cast<RemoteCaches*>(segment.store)->messageFor(segment));
    return cluster_.read(std::move(read), batch.logits, stop);
}

/// Each rank after the first idles for one batch, and each batch reads the weights again. This size balances the two.
std::size_t RemoteStage::bestBatch(std::size_t promptTokens, std::size_t most) const {
    constexpr std::size_t multiple = 32;
    const std::size_t idlers = cluster_.shares().size() - 1;
    if (idlers == 0)
        return most;
    // What reading the weights costs: 8 tokens, or 32 for a model with experts, whose batches are twice as long.
    const double cost = static_cast<double>(most * most) / 8192;
    const double best = std::sqrt(cost * static_cast<double>(promptTokens) / static_cast<double>(idlers));
    return std::min(most, roundUp(static_cast<std::size_t>(std::ceil(best)), multiple));
}

} // namespace parlor::cluster
