#include "engine/cluster/remote_sequence.h"

#include <algorithm>
#include <cmath>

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
                          .isLong = batch.isLong,
                          .threads = threads},
                         batch.logits, stop);
}

/// Each rank after the first idles for one batch, and each batch reads the weights again. This size balances the two.
std::size_t RemoteSequence::batchFor(std::size_t promptTokens) const {
    constexpr std::size_t multiple = 32;
    const std::size_t most = cache_.options().batch;
    const std::size_t idlers = cluster_.shares().size() - 1;
    if (idlers == 0)
        return most;
    // What reading the weights costs: 8 tokens, or 32 for a model with experts, whose batches are twice as long.
    const double cost = static_cast<double>(most * most) / 8192;
    const double best = std::sqrt(cost * static_cast<double>(promptTokens) / static_cast<double>(idlers));
    return std::min(most, roundUp(static_cast<std::size_t>(std::ceil(best)), multiple));
}

} // namespace parlor::cluster
