#pragma once

#include "engine/cache/key_value_cache.h"
#include "engine/layers/workspace.h"

namespace parlor {

/// Where attend() gets its queries.
class Queries {
public:
    /// Writes one head's query for `position`, scaled, and rotated as if at `rotatedTo`.
    virtual void write(std::size_t position, std::size_t head, std::size_t rotatedTo, float* query) const = 0;

protected:
    ~Queries() = default;
};

struct AttendOptions {
    std::size_t heads;
    std::size_t resultWidth;                ///< The leading part of each value that is summed.
    float softCap = 0;                      ///< 0 for none.
    std::span<const float> sinkLogits = {}; ///< For each head, a learned score that takes weight but has no value.
};

/// results[token][head] = softmax(query · keys) × values, over the positions that the ring lets each token see.
///
/// It goes through the cache a few pages at a time with an online softmax, so the scores never leave the CPU's cache,
/// and all the heads that share a key head, for several tokens, share one pass over it.
void attend(Workspace& workspace, const KeyValueCache& cache, const Queries& queries, Interval positions,
            const AttendOptions& options, const Rows& results);

/// The floats of room that storeInCache() needs.
std::size_t roomToStore(const KeyValueCache& cache);

/// Stores a head's key and value for a token of the staged batch.
void storeInCache(const Kernels& kernels, KeyValueCache& cache, std::size_t token, std::size_t head, const float* key,
                  const float* value, float* room);

} // namespace parlor
