#pragma once

#include <span>
#include <vector>

namespace parlor {

/// RMSNorm: x × weight / √(mean(x²) + ε).
struct Norm {
    std::vector<float> weights;
    float epsilon = 0;

    /// `normed` may be `values`.
    void apply(std::span<const float> values, float* normed) const;
};

float sumOfSquares(std::span<const float> values);

} // namespace parlor
