#include "engine/kernels/blas/blas_product.h"
#include "engine/kernels/blas/openblas.h"
#include "engine/quant/foreign_matrix.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>

namespace parlor {
namespace {

bool isAlignedF32(WeightType type, const std::byte* data) {
    return type == WeightType::F32 && reinterpret_cast<std::uintptr_t>(data) % alignof(float) == 0;
}

void readRow(const Matrix& matrix, std::size_t row, float* values) {
    decodeRow(matrix, row, 0, matrix.columns, values);
}

void multiply(const Matrix& weights, const Inputs& inputs, const Outputs& outputs, std::byte* scratch) {
    multiplyOnBlas(weights, inputs, outputs, scratch, decodeRow);
}

Product productFor(const Matrix& /*weights*/, std::size_t tokens) {
    return {InputForm::Floats, tokens == 1 ? 32 : maxTaskRows, multiply};
}

void convert(const Inputs& floats, std::size_t count, InputForm /*form*/, const TokenRows<std::byte>& converted) {
    for (std::size_t token = 0; token < floats.tokens; ++token)
        std::memcpy(converted.data + token * converted.stride, floats.data + token * floats.stride,
                    count * sizeof(float));
}

void encodeHalves(const float* values, std::size_t count, std::byte* halves) {
    traits(WeightType::F16).encode(values, count, halves);
}

void multiplyTile(const TileProduct& product, std::byte* scratch) {
    const bool transposed = product.rightIsTransposed;
    const std::size_t pageColumns = transposed ? 64 : product.rightStride;
    const Outputs outputs = product.outputs;
    for (std::size_t column = 0; column < product.columns; column += pageColumns) {
        const std::size_t columns = std::min(pageColumns, product.columns - column);
        const std::byte* page = product.right + rowBytes(product.rightType, column * product.depth);
        if (product.rightType != WeightType::F32) {
            traits(product.rightType)
                .decode(page, (transposed ? columns : pageColumns) * product.depth, reinterpret_cast<float*>(scratch));
            page = scratch;
        }
        openblas::multiply({product.left, product.leftStride},
                           {reinterpret_cast<const float*>(page), product.rightStride}, transposed, product.rows,
                           columns, product.depth, {outputs.data + column, outputs.stride, outputs.accumulate});
    }
}

float sumOfSquares(const float* values, std::size_t count) {
    // In double precision, and in whatever order is fastest.
    return static_cast<float>(
        std::transform_reduce(values, values + count, 0.0, std::plus(), [](double value) { return value * value; }));
}

void scale(const float* values, std::size_t count, float factor, const float* weights, float* to, bool accumulate) {
    for (std::size_t i = 0; i < count; ++i)
        to[i] = values[i] * factor * (weights != nullptr ? weights[i] : 1) + (accumulate ? to[i] : 0);
}

float exponentiate(float* scores, std::size_t count, float& peak) {
    peak = std::max(peak, *std::max_element(scores, scores + count));
    double sum = 0;
    for (std::size_t i = 0; i < count; ++i) {
        scores[i] = std::exp(scores[i] - peak);
        sum += scores[i];
    }
    return static_cast<float>(sum);
}

float sigmoid(float x) {
    return 1 / (1 + std::exp(-x));
}

float gelu(float x) {
    constexpr float rootOfTwoOverPi = std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
    return 0.5F * x * (1 + std::tanh(rootOfTwoOverPi * (x + 0.044715F * x * x * x)));
}

float gated(Activation activation, float x, float up) {
    switch (activation) {
    case Activation::Silu:
        return x * sigmoid(x) * up;
    case Activation::Gelu:
        return gelu(x) * up;
    case Activation::Sigmoid:
        return sigmoid(x) * up;
    case Activation::SquaredRelu:
        return x < 0 ? 0 : x * x * up;
    case Activation::ExactGelu:
        return x * std::erfc(-x / std::numbers::sqrt2_v<float>) / 2 * up;
    case Activation::ClampedSilu:
        break;
    }
    x = std::min(x, 7.0F);
    return x * sigmoid(1.702F * x) * (std::clamp(up, -7.0F, 7.0F) + 1);
}

void gate(Activation activation, float* gates, const float* ups, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i)
        gates[i] = gated(activation, gates[i], ups != nullptr ? ups[i] : 1);
}

} // namespace

void multiplyOnBlas(const Matrix& weights, const Inputs& inputs, const Outputs& outputs, std::byte* scratch,
                    RowDecoder decode) {
    const auto* activations = reinterpret_cast<const float*>(inputs.data);
    const std::size_t stride = inputs.stride / sizeof(float);
    if (weights.foreign == nullptr && isAlignedF32(weights.type, weights.data)) {
        openblas::multiply({activations, stride}, {reinterpret_cast<const float*>(weights.data), weights.columns}, true,
                           inputs.tokens, weights.rows, weights.columns, outputs);
        return;
    }
    constexpr std::size_t panelColumns = 768; // Whole blocks of every type, in a panel that L2 can hold.
    auto* panel = reinterpret_cast<float*>(scratch);
    for (std::size_t top = 0; top < weights.rows; top += maxTaskRows) {
        const std::size_t rows = std::min(maxTaskRows, weights.rows - top);
        for (std::size_t first = 0; first < weights.columns; first += panelColumns) {
            const std::size_t columns = std::min(panelColumns, weights.columns - first);
            if (const std::size_t start = weights.foreignRow + top; weights.foreign != nullptr)
                weights.foreign->decode({start, start + rows}, {first, first + columns}, panel);
            else
                for (std::size_t row = 0; row < rows; ++row)
                    decode(weights, top + row, first, columns, panel + row * columns);
            openblas::multiply({activations + first, stride}, {panel, columns}, true, inputs.tokens, rows, columns,
                               {outputs.data + top, outputs.stride, outputs.accumulate || first > 0});
        }
    }
}

const Kernels& blasKernels() {
    static constexpr Kernels table{.name = "OpenBLAS",
                                   .panelRows = 0,
                                   .pack = nullptr,
                                   .readRow = readRow,
                                   .productFor = productFor,
                                   .convert = convert,
                                   .encodeHalves = encodeHalves,
                                   .multiplyTile = multiplyTile,
                                   .sumOfSquares = sumOfSquares,
                                   .scale = scale,
                                   .exponentiate = exponentiate,
                                   .gate = gate};
    return table;
}

} // namespace parlor
