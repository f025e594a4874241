#pragma once

#include "engine/base/interval.h"

namespace parlor {

/// Memory on a device. The type is never defined, so only the device that gave out a pointer can read through it.
struct Buffer;

/// A view of activations on a device: a row for each token.
struct Tensor {
    Buffer* buffer = nullptr;
    std::size_t offset = 0; ///< This and the stride count numbers, not bytes.
    std::size_t rows = 0;
    std::size_t width = 0;
    std::size_t stride = 0;

    Tensor slice(Interval some) const { return {buffer, offset + some.begin * stride, some.size(), width, stride}; }
    Tensor columns(std::size_t first, std::size_t count) const { return {buffer, offset + first, rows, count, stride}; }
    Tensor columnsFrom(std::size_t first) const { return columns(first, width - first); }
};

/// Where an operation puts its result.
struct Target {
    Tensor tensor;
    bool accumulates = false;
};

inline Target into(const Tensor& tensor) {
    return {tensor, false};
}

inline Target addedTo(const Tensor& tensor) {
    return {tensor, true};
}

} // namespace parlor
