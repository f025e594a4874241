#pragma once

#include "engine/device/operands.h"
#include "engine/kernels/kernels.h"

namespace parlor {

/// Activations as the CPU sees them: a row for each token.
struct Rows {
    float* data = nullptr;
    std::size_t tokens = 0;
    std::size_t width = 0;
    std::size_t stride = 0;

    std::span<float> operator[](std::size_t token) const { return {data + token * stride, width}; }

    Rows first(std::size_t count) const { return {data, count, width, stride}; }
    Rows from(std::size_t token) const { return {data + token * stride, tokens - token, width, stride}; }
    Rows columns(std::size_t start, std::size_t count) const { return {data + start, tokens, count, stride}; }

    /// With no gaps between the rows.
    void copyTo(std::span<float> copy) const;

    /// Asks for a row that will soon be read. The CPU does not foresee a walk down a few columns of many rows.
    void prefetch(std::size_t token) const {
        for (std::size_t column = 0; column < width && token < tokens; column += 16)
            __builtin_prefetch(data + token * stride + column);
    }

    Inputs asInputs() const { return {reinterpret_cast<const std::byte*>(data), stride * sizeof(float), tokens}; }
    Outputs overwrite() const { return {data, stride, false}; }
    Outputs accumulate() const { return {data, stride, true}; }
};

/// On the CPU, a Buffer is plain floats.
inline Rows rowsOf(const Tensor& tensor) {
    return {reinterpret_cast<float*>(tensor.buffer) + tensor.offset, tensor.rows, tensor.width, tensor.stride};
}

inline const float* floatsOf(const WeightVector& vector) {
    return reinterpret_cast<const float*>(vector.buffer);
}

inline Outputs outputsOf(const Target& target) {
    return {rowsOf(target.tensor).data, target.tensor.stride, target.accumulates};
}

/// For as many values as the norm has weights. `normed` may be `values`.
void normalize(const Kernels& kernels, const Norm& norm, const float* values, float* normed);

/// A source's row as it is or, if it has a norm, normed into `room`.
std::span<float> rowThroughNorm(const Kernels& kernels, const Source& source, std::size_t token, std::span<float> room);

} // namespace parlor
