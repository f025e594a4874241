#pragma once

#include "engine/layers/mixer.h"

namespace parlor {

struct ShortConvolutionSpec {
    std::size_t taps = 0;
    std::size_t channels = 0;
};

/// The latest inputs.
inline CacheShape cacheShapeOf(const ShortConvolutionSpec& spec) {
    return StateShape{(spec.taps - 1) * spec.channels};
}

/// output(C × convolution(B × x)), where one projection gives B, C and x.
class ShortConvolution final : public Mixer {
public:
    Linear input;
    Convolution convolution;
    Linear output;

    void run(const MixerPass& pass, const Source& source, const Target& target) const override;
};

} // namespace parlor
