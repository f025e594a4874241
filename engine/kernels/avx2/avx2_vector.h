#pragma once

#include "engine/kernels/simd/vector.h"

#include <immintrin.h>

namespace parlor {
// Each file that includes this gets a copy of its own, built for its own instructions.
namespace { // NOLINT(misc-anonymous-namespace-in-header)

using simd::load;
using simd::store;

/// All of a vector type but its integer products. The members are described in avx512_kernels.cpp.
struct Avx2Vector {
    static constexpr std::size_t lanes = 8;
    using Floats = float __attribute__((vector_size(32)));
    using Ints = std::int32_t __attribute__((vector_size(32)));
    using Words = std::uint32_t __attribute__((vector_size(32)));

    static constexpr std::size_t packedTokens = 4;
    static constexpr std::size_t floatTokens = 2;
    static constexpr std::size_t tileVectors = 2;

    static void zipFours(Words a, Words b, Words& low, Words& high) {
        low = Words(_mm256_unpacklo_epi32(__m256i(a), __m256i(b)));
        high = Words(_mm256_unpackhi_epi32(__m256i(a), __m256i(b)));
    }
    static Words loadFours(const std::byte* from, std::size_t stride) {
        return Words(_mm256_set_m128i(load<__m128i>(from + stride), load<__m128i>(from)));
    }

    static Floats loadHalves(const void* from) { return _mm256_cvtph_ps(load<__m128i>(from)); }
    static void storeHalves(void* to, Floats values) { store(to, _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT)); }
    static Floats lowHalves(Words words) { return _mm256_cvtph_ps(narrow(words & 0xFFFFU)); }

    static Words lookUp(simd::SixteenBytes table, Words indices) {
        return Words(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(__m128i(table)), __m256i(indices)));
    }

    /// One at a time, since many CPUs' gathers are slower than that.
    template <std::size_t Entries, std::size_t Count>
    PARLOR_INLINE static void lookUpShorts(const std::uint16_t* table, Words (&indices)[Count]) {
        // Volatile, or the compiler would take each index out of its register, which is slower than a load.
        alignas(Words) volatile std::uint16_t stored[Count][2 * lanes];
        PARLOR_UNROLL
        for (std::size_t i = 0; i < Count; ++i)
            *reinterpret_cast<volatile __m256i*>(stored[i]) = __m256i(indices[i]);
        const auto eight = [table](const volatile std::uint16_t* at) PARLOR_INLINE_LAMBDA {
            const auto entry = [&](int i) PARLOR_INLINE_LAMBDA { return static_cast<short>(table[at[i]]); };
            return _mm_setr_epi16(entry(0), entry(1), entry(2), entry(3), entry(4), entry(5), entry(6), entry(7));
        };
        PARLOR_UNROLL
        for (std::size_t i = 0; i < Count; ++i)
            indices[i] = Words(_mm256_set_m128i(eight(stored[i] + 8), eight(stored[i])));
    }

    static Floats loadBytesAsHalves(const void* from, int shift, std::uint16_t mask) {
        const __m128i widened = _mm_cvtepi8_epi16(_mm_cvtsi64_si128(load<std::int64_t>(from)));
        const __m128i shifted = _mm_mullo_epi16(widened, _mm_set1_epi16(static_cast<short>(1 << shift)));
        return _mm256_cvtph_ps(shifted & _mm_set1_epi16(static_cast<short>(mask)));
    }

    static Words loadBytes(const void* from) {
        return Words(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(load<std::int64_t>(from))));
    }
    static Words loadShorts(const void* from) { return Words(_mm256_cvtepu16_epi32(load<__m128i>(from))); }
    static void storeShorts(void* to, Words values) { store(to, narrow(values)); }
    static void storeBytes(void* to, Ints values) {
        const __m128i shorts = narrow(Words(values) & 0xFFU);
        store(to, _mm_cvtsi128_si64(_mm_packus_epi16(shorts, shorts)));
    }

    static Ints round(Floats values) { return Ints(_mm256_cvtps_epi32(values)); }
    static Floats squareRoots(Floats values) { return _mm256_sqrt_ps(values); }
    static auto sum(auto values) {
        return reduce(values, [](auto a, auto b) { return a + b; });
    }
    static auto largest(auto values) {
        return reduce(values, [](auto a, auto b) { return simd::larger(a, b); });
    }

private:
    static __m128i narrow(Words values) {
        return _mm_packus_epi32(_mm256_castsi256_si128(__m256i(values)), _mm256_extracti128_si256(__m256i(values), 1));
    }
    static auto reduce(auto values, auto combine) {
        values = combine(values, __builtin_shufflevector(values, values, 4, 5, 6, 7, 0, 1, 2, 3));
        values = combine(values, __builtin_shufflevector(values, values, 2, 3, 0, 1, 6, 7, 4, 5));
        return combine(values, __builtin_shufflevector(values, values, 1, 0, 3, 2, 5, 4, 7, 6))[0];
    }
};

} // namespace
} // namespace parlor
