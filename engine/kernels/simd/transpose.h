#pragma once

#include "engine/kernels/simd/vector.h"

namespace parlor::simd {

/// Reads four words from each of `lanes` rows, so that vector i holds word i of every row.
template <typename V>
PARLOR_INLINE void loadFourColumns(const std::byte* rows, std::size_t stride, typename V::Words (&words)[4]) {
    PARLOR_UNROLL
    for (std::size_t i = 0; i < 4; ++i)
        words[i] = V::loadFours(rows + i * stride, 4 * stride);
    // Zipping twice transposes each four lanes.
    PARLOR_UNROLL
    for (int round = 0; round < 2; ++round) {
        typename V::Words zipped[4];
        V::zipFours(words[0], words[2], zipped[0], zipped[1]);
        V::zipFours(words[1], words[3], zipped[2], zipped[3]);
        PARLOR_UNROLL
        for (std::size_t i = 0; i < 4; ++i)
            words[i] = zipped[i];
    }
}

} // namespace parlor::simd
