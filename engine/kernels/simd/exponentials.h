#pragma once

#include "engine/kernels/simd/vector.h"

/// The softmax and the gates.
namespace parlor::simd {

/// e^x to about 2e-7 of its value. It is exactly 0 below −80, and stays at e^88 above 88.
template <typename V>
PARLOR_INLINE typename V::Floats exp(typename V::Floats x) {
    using Floats = typename V::Floats;
    const auto ceiling = broadcast<Floats>(88.0F);
    x = ceiling < x ? ceiling : x;

    // x = n ln 2 + r, with ln 2 in two parts so that the first product is exact. Adding 1.5 × 2^23 rounds to an
    // integer.
    const Floats shifted = x * 1.44269504F + 0x1.8p23F;
    const Floats n = shifted - 0x1.8p23F;
    const Floats r = x - n * 0.693359375F + n * 2.12194440e-4F;
    const Floats series =
        1.0F + r * (1.0F + r * (0.5F + r * (1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720))))));
    const auto twoToN = __builtin_bit_cast(Floats, (__builtin_bit_cast(typename V::Words, shifted) + 127U) << 23);
    // Stopping short of the subnormal numbers also keeps the products that follow fast.
    return x < -80.0F ? Floats{} : series * twoToN;
}

template <typename V>
float exponentiate(float* scores, std::size_t count, float& peak) {
    using Floats = typename V::Floats;
    auto peaks = broadcast<Floats>(peak);
    for (std::size_t i = 0; i < count; i += V::lanes)
        peaks = larger(peaks, load<Floats>(scores + i));
    const float top = peak = V::largest(peaks);

    Floats sums{};
    for (std::size_t i = 0; i < count; i += V::lanes) {
        const Floats weights = exp<V>(load<Floats>(scores + i) - top);
        store(scores + i, weights);
        sums += weights;
    }
    return V::sum(sums);
}

/// The share of the standard normal distribution below x, to 1e-7: formula 26.2.17 of Abramowitz and Stegun.
template <typename V>
PARLOR_INLINE typename V::Floats normalDistribution(typename V::Floats x) {
    const auto t = 1.0F / (1.0F + 0.2316419F * larger(x, -x));
    const auto series =
        t * (0.319381530F + t * (-0.356563782F + t * (1.781477937F + t * (-1.821255978F + t * 1.330274429F))));
    const auto tail = 0.398942280F * series * exp<V>(-0.5F * x * x);
    return x < 0.0F ? tail : 1.0F - tail;
}

template <typename V, Activation Kind>
void gateWith(float* gates, const float* ups, std::size_t count) {
    using Floats = typename V::Floats;
    const auto limit = broadcast<Floats>(7.0F);
    for (std::size_t i = 0; i < count; i += V::lanes) {
        const auto some = [&](const float* values) {
            return loadSome<V, WeightType::F32>(reinterpret_cast<const std::byte*>(values + i), count - i);
        };
        Floats x = some(gates);
        Floats factor = ups != nullptr ? some(ups) : broadcast<Floats>(1.0F);
        if constexpr (Kind == Activation::SquaredRelu) {
            emit<V>(gates + i, x < 0.0F ? Floats{} : x * x * factor, count - i, false);
            continue;
        }
        if constexpr (Kind == Activation::ExactGelu) {
            emit<V>(gates + i, x * factor * normalDistribution<V>(x), count - i, false);
            continue;
        }
        // Each other is a factor times a sigmoid, GELU too, since 1 + tanh(y) = 2 sigmoid(2y).
        Floats logit = x;
        if constexpr (Kind == Activation::Gelu)
            logit = x * (1.59576912F + 1.59576912F * 0.044715F * x * x);
        if constexpr (Kind == Activation::ClampedSilu) {
            x = limit < x ? limit : x;
            logit = 1.702F * x;
            factor = larger(-limit, limit < factor ? limit : factor) + 1.0F;
        }
        if constexpr (Kind != Activation::Sigmoid)
            factor *= x;
        emit<V>(gates + i, factor / (1.0F + exp<V>(-logit)), count - i, false);
    }
}

template <typename V>
void gate(Activation activation, float* gates, const float* ups, std::size_t count) {
    constexpr decltype(&gateWith<V, Activation::Silu>) inOrder[] = {
        gateWith<V, Activation::Silu>,        gateWith<V, Activation::Gelu>,        gateWith<V, Activation::Sigmoid>,
        gateWith<V, Activation::ClampedSilu>, gateWith<V, Activation::SquaredRelu>, gateWith<V, Activation::ExactGelu>};
    inOrder[static_cast<std::size_t>(activation)](gates, ups, count);
}

} // namespace parlor::simd
