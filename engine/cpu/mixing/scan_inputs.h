#pragma once

#include "engine/cpu/rows.h"

#include <algorithm>
#include <cmath>

/// What the recurrent operations put their inputs through.
namespace parlor {

inline float softplus(float x) {
    return x > 20 ? x : std::log1p(std::exp(x));
}

/// A convolution over some inputs, after the ones that it remembers from before them.
struct Convolved {
    const Convolution& convolution;
    Rows inputs;
    std::span<const float> history; ///< [taps − 1][channels]

    /// Each does some of the channels. `result` starts at the first of them.
    void apply(const Kernels& kernels, std::size_t token, Interval some, float* result) const {
        const bool hasBias = !convolution.bias.empty();
        if (hasBias)
            std::copy_n(floatsOf(convolution.bias) + some.begin, some.size(), result);
        for (std::size_t tap = 0; tap < convolution.taps; ++tap)
            kernels.scale(row(token + tap) + some.begin, some.size(), 1,
                          floatsOf(convolution.weights) + tap * convolution.channels + some.begin, result,
                          tap > 0 || hasBias);
    }

    void remember(Interval some, std::span<float> nextHistory) const {
        for (std::size_t index = 0; index < convolution.taps - 1; ++index)
            std::copy_n(row(inputs.tokens + index) + some.begin, some.size(),
                        nextHistory.data() + index * convolution.channels + some.begin);
    }

    /// Of the history followed by the inputs.
    const float* row(std::size_t index) const {
        const std::size_t remembered = convolution.taps - 1;
        return index < remembered ? history.data() + index * convolution.channels : inputs[index - remembered].data();
    }
};

} // namespace parlor
