#pragma once

#include "engine/cache/ring.h"
#include "engine/quant/weight_type.h"

#include <algorithm>
#include <span>
#include <variant>

namespace parlor {

struct CacheOptions {
    std::size_t capacity;
    std::size_t batch;             ///< The most tokens that are staged at once, as a rule.
    WeightType type;               ///< F16, F32 or Q8_0.
    std::size_t snapshotBytes = 0; ///< For all snapshots together. 0 keeps just the newest, whatever it takes.
    std::size_t longestWhole = 0;  ///< Tokens that see one another go in one batch, however short the others are.

    std::size_t longestBatch() const { return std::max(batch, longestWhole); }
};

/// An attention layer keeps a key and a value for each head of each token, in a ring.
struct KeyValueShape {
    std::size_t heads;
    std::size_t keyWidth; ///< 0 for a latent cache, whose values serve as keys too.
    std::size_t valueWidth;
    std::size_t window = 0; ///< 0 for none.
};

/// A recurrent layer keeps a state of fixed size, which every token changes.
struct StateShape {
    std::size_t floats;
};

/// What a layer remembers. It is nothing for a layer that reads another's cache, or has no mixer.
using CacheShape = std::variant<std::monostate, KeyValueShape, StateShape>;

/// A ring's memory is saved, and taken by snapshots, in pages of this many slots.
inline constexpr std::size_t pageSlots = 64;

/// The values of a cache, and the rows of a recurrent state, are padded to a multiple of this for vector units.
inline constexpr std::size_t cacheRowMultiple = 16;

/// The sizes that a shape and the options give an attention layer's cache.
struct KeyValueLayout {
    KeyValueLayout(const KeyValueShape& keptShape, const CacheOptions& options);

    KeyValueShape shape;
    WeightType type;
    Ring ring;
    bool keepsSinks; ///< A window that is shorter than the context has none.
    /// The numbers that are stored for a key, and for a value: its own, and then zeros.
    std::size_t keyStride;
    std::size_t valueStride;

    std::size_t pageBytes() const { return shape.heads * pageSlots * rowBytes(type, keyStride + valueStride); }
    std::size_t bytes() const { return ring.slotCount / pageSlots * pageBytes(); }
};

/// What the layers' caches take once they are full, without snapshots.
std::size_t cacheBytes(std::span<const CacheShape> layers, const CacheOptions& options);

} // namespace parlor
