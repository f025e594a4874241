#include "engine/cpu/rows.h"

#include <algorithm>
#include <cmath>

namespace parlor {

void Rows::copyTo(std::span<float> copy) const {
    for (std::size_t token = 0; token < tokens; ++token)
        std::ranges::copy((*this)[token], copy.subspan(token * width).begin());
}

void normalize(const Kernels& kernels, const Norm& norm, const float* values, float* normed) {
    const std::size_t width = norm.weights.size;
    const float meanSquare = kernels.sumOfSquares(values, width) / static_cast<float>(width);
    kernels.scale(values, width, 1 / std::sqrt(meanSquare + norm.epsilon), floatsOf(norm.weights), normed, false);
}

std::span<float> rowThroughNorm(const Kernels& kernels, const Source& source, std::size_t token,
                                std::span<float> room) {
    const std::span<float> row = rowsOf(source.tensor)[token];
    if (source.norm == nullptr)
        return row;
    for (std::size_t first = 0; first < row.size(); first += source.norm->weights.size)
        normalize(kernels, *source.norm, &row[first], &room[first]);
    return room;
}

} // namespace parlor
