#pragma once

#include "engine/device/device.h"

namespace parlor {

/// In place of a mixer's spec, for a layer that is a feed-forward alone.
struct NoMixer {};

inline CacheShape cacheShapeOf(const NoMixer& /*none*/) {
    return {};
}

/// One batch on its way through a mixer.
struct MixerPass {
    Device& device;
    Rotation rotation;
    Sequences inputs;
    /// The last rows of each sequence, which need an output, packed together. The others only enter the cache.
    Sequences outputs;

    std::size_t outputRows() const { return outputs.back().rows.end; }

    /// Of a tensor that has a row for each input, the rows that need an output. It is a view where they lie together,
    /// and otherwise a copy.
    Tensor narrow(const Tensor& tensor) const;
};

/// The part of a layer through which a token learns of the ones before it.
class Mixer {
public:
    Mixer() = default;
    virtual ~Mixer() = default;
    Mixer(const Mixer&) = delete;
    Mixer& operator=(const Mixer&) = delete;

    /// The source has a row for each of the pass's inputs, and the target one for each of its outputs.
    virtual void run(const MixerPass& pass, const Source& source, const Target& target) const = 0;
};

} // namespace parlor
