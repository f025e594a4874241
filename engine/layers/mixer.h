#pragma once

#include "engine/layers/linear.h"
#include "engine/layers/rope.h"

namespace parlor {

/// One batch on its way through a mixer.
struct MixerPass {
    Workspace& workspace;
    LayerCache& cache;
    const Rotations* rotations; ///< Null in a layer without RoPE.
    Interval positions;
    /// How many of the last tokens need an output. The others only enter the cache.
    std::size_t outputTokens;
    bool isDraft = false; ///< Perhaps only its first tokens will be committed.
};

/// The part of a layer through which a token learns of the ones before it.
class Mixer {
public:
    Mixer() = default;
    virtual ~Mixer() = default;
    Mixer(const Mixer&) = delete;
    Mixer& operator=(const Mixer&) = delete;

    virtual std::unique_ptr<LayerCache> makeCache(const CacheOptions& options) const = 0;
    virtual std::size_t cacheBytes(const CacheOptions& options) const = 0;

    virtual void run(const MixerPass& pass, const Source& source, const Outputs& outputs) const = 0;

    /// Makes a staged draft into one of only its first `tokens`. A cache with a slot for each token needs nothing done.
    virtual void shorten(Workspace& /*workspace*/, LayerCache& /*cache*/, std::size_t /*tokens*/) const {}
};

} // namespace parlor
