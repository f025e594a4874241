#pragma once

#include "engine/vulkan/calls.h"
#include "engine/vulkan/weights.h"

/// What the sources that multiply share.
namespace parlor::vulkan {

/// With more, a tile's empty places cost less than reading the weights again.
inline constexpr std::size_t mostThinTokens = 12;
inline constexpr std::size_t widestTile = 64;

static_assert(static_cast<int>(WeightType::A8_64) == 33 && weightTypeCount == 34, "common.glsl lists the types.");

/// For a shader that includes weights.glsl.
inline Kernel kernelFor(Shader shader, WeightType type) {
    const std::size_t blockSize = std::max(traits(type).blockSize, runSize);
    return {shader, {static_cast<std::size_t>(type), rowBytes(type, blockSize), blockSize / runSize}};
}

inline double operationsOf(const Linear& linear) {
    return 2.0 * static_cast<double>(linear.rows() * linear.columns());
}

/// A table of where each of some matrices of one shape is. It is made when it is first needed.
template <class Item, class Pick>
Address tableOf(std::span<const Item> items, const Pick& linearOf) {
    const PlacedMatrix& first = placedOf(std::invoke(linearOf, items.front()).parts.front());
    if (first.siblings != 0)
        return first.siblings;
    std::vector<MatrixEntry> entries;
    for (const Item& item : items) {
        const Linear& linear = std::invoke(linearOf, item);
        const PlacedMatrix& placed = placedOf(linear.parts.front());
        if (linear.parts.size() > 1 || placed.pieces.size() > 1)
            throw DeviceLost("An expert's matrix is too large for a GPU.");
        entries.push_back({placed.pieces.front().address, addressOf(linear.bias)});
    }
    return first.siblings = first.store->keep(std::as_bytes(std::span(entries)));
}

} // namespace parlor::vulkan
