#pragma once

#include "engine/base/arithmetic.h"
#include "engine/vulkan/runtime/queue.h"

#include <algorithm>
#include <bit>
#include <utility>

/// On this device, a Buffer's pointer is an address in the GPU's memory.
namespace parlor::vulkan {

/// The shaders read weights, inputs and heads in runs of this many numbers.
inline constexpr std::size_t runSize = 32;
/// Of a workgroup, in all the shaders but the tiled product.
inline constexpr std::size_t groupThreads = 64;

inline Address addressOf(const Tensor& tensor) {
    return std::bit_cast<Address>(tensor.buffer) + tensor.offset * sizeof(float);
}

inline Address addressOf(const WeightVector& vector) {
    return vector.empty() ? 0 : std::bit_cast<Address>(vector.buffer);
}

inline ByteRows bytesOf(const Tensor& tensor) {
    return {addressOf(tensor), tensor.width * sizeof(float), tensor.rows, tensor.stride * sizeof(float)};
}

/// A thread for each number.
inline Workgroups groupsOver(const Tensor& tensor) {
    return {divideUp(tensor.width, groupThreads), tensor.rows};
}

} // namespace parlor::vulkan
