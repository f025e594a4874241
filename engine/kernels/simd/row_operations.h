#pragma once

#include "engine/kernels/simd/vector.h"

/// What norms, convolutions and weighted sums are made of.
namespace parlor::simd {

template <typename V>
PARLOR_INLINE typename V::Floats loadFloats(const float* values, std::size_t count) {
    return loadSome<V, WeightType::F32>(reinterpret_cast<const std::byte*>(values), count);
}

template <typename V>
float sumOfSquares(const float* values, std::size_t count) {
    constexpr std::size_t chains = 4;
    typename V::Floats sums[chains] = {};
    std::size_t i = 0;
    for (; i + chains * V::lanes <= count; i += chains * V::lanes) {
        PARLOR_UNROLL
        for (std::size_t chain = 0; chain < chains; ++chain) {
            const auto some = loadFloats<V>(values + i + chain * V::lanes, V::lanes);
            sums[chain] += some * some;
        }
    }
    for (; i < count; i += V::lanes) {
        const auto some = loadFloats<V>(values + i, count - i);
        sums[0] += some * some;
    }
    return V::sum(sums[0] + sums[1] + sums[2] + sums[3]);
}

template <typename V>
void scale(const float* values, std::size_t count, float factor, const float* weights, float* to, bool accumulate) {
    const auto scaleSome = [&](std::size_t i, std::size_t some) PARLOR_INLINE_LAMBDA {
        const auto scaled = loadFloats<V>(values + i, some) * factor;
        emit<V>(to + i, weights != nullptr ? scaled * loadFloats<V>(weights + i, some) : scaled, some, accumulate);
    };
    std::size_t i = 0;
    for (; i + V::lanes <= count; i += V::lanes)
        scaleSome(i, V::lanes);
    if (i < count)
        scaleSome(i, count - i);
}

} // namespace parlor::simd
