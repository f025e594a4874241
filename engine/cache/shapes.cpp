#include "engine/cache/shapes.h"

#include "engine/base/arithmetic.h"

#include <algorithm>

namespace parlor {
namespace {

Ring ringFor(const KeyValueShape& shape, const CacheOptions& options) {
    const std::size_t capacity = shape.window > 0 ? std::min(shape.window, options.capacity) : options.capacity;
    return {.capacity = capacity, .slotCount = roundUp(capacity + options.longestBatch() - 1, pageSlots)};
}

} // namespace

KeyValueLayout::KeyValueLayout(const KeyValueShape& keptShape, const CacheOptions& options)
    : shape(keptShape), type(options.type), ring(ringFor(shape, options)),
      keepsSinks(ring.capacity == options.capacity), keyStride(roundUp(shape.keyWidth, traits(type).blockSize)),
      valueStride(roundUp(shape.valueWidth, std::max(cacheRowMultiple, traits(type).blockSize))) {}

std::size_t cacheBytes(std::span<const CacheShape> layers, const CacheOptions& options) {
    std::size_t bytes = 0;
    for (const CacheShape& layer : layers) {
        if (const auto* keysAndValues = std::get_if<KeyValueShape>(&layer))
            bytes += KeyValueLayout(*keysAndValues, options).bytes();
        else if (const auto* state = std::get_if<StateShape>(&layer))
            bytes += 2 * state->floats * sizeof(float); // The committed state, and the staged one.
    }
    return bytes;
}

} // namespace parlor
