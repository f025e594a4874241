#include "engine/cpu/rows.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace parlor {
namespace {

const float* centre(std::span<const float> values, float* centred) {
    const float mean = std::reduce(values.begin(), values.end()) / static_cast<float>(values.size());
    std::ranges::transform(values, centred, [mean](float value) { return value - mean; });
    return centred;
}

} // namespace

void Rows::copyTo(std::span<float> copy) const {
    for (std::size_t token = 0; token < tokens; ++token)
        std::ranges::copy((*this)[token], copy.subspan(token * width).begin());
}

void normalize(const Kernels& kernels, const Norm& norm, const float* values, float* normed) {
    const std::size_t width = norm.weights.size;
    if (!norm.biases.empty())
        values = centre({values, width}, normed);
    const float meanSquare = kernels.sumOfSquares(values, width) / static_cast<float>(width);
    kernels.scale(values, width, 1 / std::sqrt(meanSquare + norm.epsilon), floatsOf(norm.weights), normed, false);
    if (!norm.biases.empty())
        kernels.scale(floatsOf(norm.biases), width, 1, nullptr, normed, true);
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
