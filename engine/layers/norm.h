#pragma once

#include "engine/kernels/kernels.h"

#include <span>
#include <vector>

namespace parlor {

/// RMSNorm: x × weight / √(mean(x²) + ε).
struct Norm {
    std::vector<float> weights;
    float epsilon = 0;

    /// `normed` may be `values`.
    void apply(const Kernels& kernels, std::span<const float> values, float* normed) const;
};

} // namespace parlor
