#include "engine/cluster/remote_sequence.h"

#include <algorithm>

namespace parlor::cluster {

RemoteSequence::RemoteSequence(Cluster& cluster, Cache& cache)
    : cluster_(cluster), cache_(cache), id_(cluster.openSequence()) {
    cache.attach(*this);
}

bool RemoteSequence::forward(const Batch& batch, std::size_t logitRows, int threads, const std::stop_token& stop) {
    if (stop.stop_requested() || !cluster_.awaitRoom(stop))
        return false;
    cache_.stage(batch.tokens.size());
    return cluster_.read({.sequence = id_,
                          .cache = cache_.options(),
                          .calls = std::exchange(calls_, {}),
                          .tokens = {batch.tokens.begin(), batch.tokens.end()},
                          .logitRows = logitRows,
                          .isDraft = batch.isDraft,
                          .threads = threads},
                         batch.logits, stop);
}

/// Ranks idle while the first batch reaches the last of them, and small batches read the weights more often.
std::size_t RemoteSequence::batchFor(std::size_t unread) const {
    constexpr std::size_t batchesForEachRank = 8;
    constexpr std::size_t fewestTokens = 64;
    const std::size_t most = cache_.options().batch;
    const std::size_t wanted = unread / (batchesForEachRank * cluster_.shares().size());
    return std::min(most, roundUp(std::max({wanted, most / 4, fewestTokens}), fewestTokens));
}

} // namespace parlor::cluster
