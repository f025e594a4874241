#include "engine/layers/norm.h"

#include <array>
#include <cmath>
#include <numeric>

namespace parlor {

float sumOfSquares(std::span<const float> values) {
    // Separate sums vectorise, and round less.
    std::array<float, 16> sums{};
    std::size_t i = 0;
    for (; i + sums.size() <= values.size(); i += sums.size()) {
#pragma GCC unroll 1
        for (std::size_t lane = 0; lane < sums.size(); ++lane)
            sums[lane] += values[i + lane] * values[i + lane];
    }
    for (; i < values.size(); ++i)
        sums[0] += values[i] * values[i];
    return std::accumulate(sums.begin(), sums.end(), 0.0F);
}

void Norm::apply(std::span<const float> values, float* normed) const {
    const float scale = 1 / std::sqrt(sumOfSquares(values) / static_cast<float>(values.size()) + epsilon);
    const float* weight = weights.data();
    for (std::size_t i = 0; i < values.size(); ++i)
        normed[i] = values[i] * scale * weight[i];
}

} // namespace parlor
