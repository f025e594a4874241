#include "engine/vulkan/product_kernels.h"

#include "engine/vulkan/vulkan_device.h"

#include <spdlog/spdlog.h>

#include <cmath>
#include <random>

namespace parlor::vulkan {
namespace {

// As in the shaders.
constexpr std::size_t thinRows = 8;
constexpr std::size_t tiledRows = 128;

} // namespace

void VulkanDevice::dispatchProduct(const Matrix& matrix, std::size_t rows, ProductKind kind, Shader shader,
                                   std::size_t tokens, std::size_t depth, ProductCall call) {
    const PlacedMatrix& placed = placedOf(matrix);
    call.codebook = placed.codebook;
    call.rows = rows;
    call.runs = divideUp(matrix.columns, runSize);
    call.rowBytes = placed.rowBytes;
    call.tokens = tokens;
    // An expert seldom has more than a narrow tile's tokens, and each of its thin jobs has a matrix of its own. Halves
    // need two sets of sums.
    const bool isTiled = shader != Shader::ThinProduct;
    const bool isNarrow =
        kind == ProductKind::Experts || shader == Shader::HalfProduct || tokens <= (isTiled ? widestTile / 2 : 1);
    const std::size_t tile = isTiled ? (isNarrow ? widestTile / 2 : widestTile) : (isNarrow ? 1 : 4);
    Kernel kernel = kernelFor(shader, matrix.type);
    std::ranges::copy(std::array<std::size_t, 4>{static_cast<std::size_t>(kind), tile, gpu_.features().matrixSide,
                                                 gpu_.features().subgroupSize},
                      kernel.constants.begin() + 3);
    queue_.dispatch(kernel, {divideUp(rows, isTiled ? tiledRows : thinRows), divideUp(tokens, tile), depth}, call);
}

/// The order is fixed and not measured, so that a seed gives the same text at each start.
Shader VulkanDevice::tileShaderFor(const Matrix& matrix) {
    // Routers are stored in float32, since a little rounding sends a token elsewhere.
    if (isExact_ || matrix.type == WeightType::F32)
        return Shader::TiledProduct;
    if (const auto known = tileShaders_.find(matrix.type); known != tileShaders_.end())
        return known->second;
    const Features& features = gpu_.features();
    for (const auto& [shader, isThere] : {std::pair{Shader::MatrixProduct, features.matrixSide > 0},
                                          {Shader::IntegerProduct, features.hasIntegerDot && isQuantized(matrix.type)},
                                          {Shader::HalfProduct, features.hasHalves}}) {
        if (!isThere)
            continue;
        if (computesRightly(shader, matrix))
            return tileShaders_[matrix.type] = shader;
        spdlog::warn("The GPU gets a faster product of {} wrong, so that one is left off.", traits(matrix.type).name);
    }
    return tileShaders_[matrix.type] = Shader::TiledProduct;
}

Tensor VulkanDevice::roundedFor(Shader shader, const Tensor& input) {
    if (shader == Shader::ThinProduct || shader == Shader::TiledProduct)
        return input;
    const Tensor rounded = makeTensor(input.rows, input.width);
    queue_.dispatch({Shader::RoundInputs, {shader == Shader::IntegerProduct ? 1U : 0U}}, {input.rows},
                    RoundCall{addressOf(input), addressOf(rounded), divideUp(input.width, runSize), input.stride / 4,
                              rounded.stride / 4});
    return rounded;
}

/// Some drivers claim a feature and compute it wrongly.
bool VulkanDevice::computesRightly(Shader shader, const Matrix& matrix) {
    constexpr double tolerance = 0.02;
    const Scope scope(*this);
    const Tensor input = makeTensor(widestTile, roundUp(matrix.columns, runSize));
    std::vector<float> numbers(input.rows * input.width);
    std::minstd_rand random;
    std::ranges::generate(numbers, [&] { return static_cast<float>(random() % 2001) / 1000 - 1; });
    write(numbers, input);

    const PlacedMatrix::Piece& piece = placedOf(matrix).pieces.front();
    const auto productBy = [&](Shader used) {
        const Tensor rounded = roundedFor(used, input);
        const Tensor result = makeTensor(input.rows, std::min(piece.rows.size(), tiledRows));
        dispatchProduct(matrix, result.width, ProductKind::OneMatrix, used, input.rows, 1,
                        {.matrix = {piece.address},
                         .inputs = addressOf(rounded),
                         .outputs = addressOf(result),
                         .inputStride = rounded.stride / 4,
                         .outputStride = result.stride});
        std::vector<float> sums(result.rows * result.width);
        read(result, sums);
        return sums;
    };
    const std::vector<float> actual = productBy(shader);
    const std::vector<float> expected = productBy(Shader::ThinProduct);
    double error = 0;
    double size = 0;
    for (std::size_t index = 0; index < expected.size(); ++index) {
        error += std::pow(actual[index] - expected[index], 2);
        size += std::pow(expected[index], 2);
    }
    return error <= tolerance * tolerance * size;
}

} // namespace parlor::vulkan
