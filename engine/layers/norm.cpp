#include "engine/layers/norm.h"

#include <cmath>

namespace parlor {

void Norm::apply(const Kernels& kernels, std::span<const float> values, float* normed) const {
    const float meanSquare = kernels.sumOfSquares(values.data(), values.size()) / static_cast<float>(values.size());
    kernels.scale(values.data(), values.size(), 1 / std::sqrt(meanSquare + epsilon), weights.data(), normed, false);
}

} // namespace parlor
