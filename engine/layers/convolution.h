#pragma once

#include "engine/layers/mixer.h"

namespace parlor {

/// Each channel is a weighted sum of its own latest few inputs.
struct Convolution {
    std::size_t channels = 0;
    std::size_t taps = 0;
    std::vector<float> weights; ///< [taps][channels], oldest first.
    std::vector<float> bias;    ///< Empty for none.

    /// The inputs that it remembers from before a batch: [taps − 1][channels].
    std::size_t historySize() const { return (taps - 1) * channels; }

    /// Each does some of the channels. `result` starts at the first of them.
    void apply(const Kernels& kernels, const Rows& inputs, std::span<const float> history, std::size_t token,
               Interval some, float* result) const;
    void remember(const Rows& inputs, std::span<const float> history, Interval some,
                  std::span<float> nextHistory) const;

private:
    /// Row `index` of the history followed by the inputs.
    const float* row(const Rows& inputs, std::span<const float> history, std::size_t index) const;
};

struct ShortConvolutionSpec {
    std::size_t taps = 0;
};

/// output(C × convolution(B × x)), where one projection gives B, C and x.
class ShortConvolution final : public Mixer {
public:
    Linear input;
    Convolution convolution;
    Linear output;

    std::unique_ptr<LayerCache> makeCache(const CacheOptions& options) const override;
    std::size_t cacheBytes(const CacheOptions& options) const override;
    void run(const MixerPass& pass, const Source& source, const Outputs& outputs) const override;
    void shorten(Workspace& workspace, LayerCache& cache, std::size_t tokens) const override;
};

} // namespace parlor
