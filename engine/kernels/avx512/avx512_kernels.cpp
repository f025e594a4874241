#include "engine/kernels/simd/table.h"
#include "engine/kernels/tuned_tables.h"

// g++ 12 takes the deliberately undefined values inside its own intrinsics for mistakes (GCC bug 105593).
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>

namespace parlor {
namespace {

using simd::load;
using simd::store;

struct Avx512 {
    static constexpr std::size_t lanes = 16;
    using Floats = float __attribute__((vector_size(64)));
    using Ints = std::int32_t __attribute__((vector_size(64)));
    using Words = std::uint32_t __attribute__((vector_size(64)));

    static constexpr std::size_t tileTokens = 6;   ///< With expanded weights.
    static constexpr std::size_t packedTokens = 8; ///< With packed weights, which need registers for unpacking.
    static constexpr std::size_t floatTokens = 4;  ///< With four rows of float weights.
    static constexpr std::size_t tileVectors = 4;  ///< Across an attention tile of six rows.

    static constexpr bool sumsInShorts = false; ///< See InputBlock.

    /// In each lane, the sum over a group of (code − zero) × input, four at a step. The codes are unsigned, so the sum
    /// begins at −zero × Σ input.
    template <simd::CodeFormat Format>
    struct ByteDot {
        static constexpr bool beatsShorts = true; ///< Whether this is faster than 16-bit products.
        static constexpr int zero = Format.zero;  ///< It may be another only if the format has an offset.

        static Ints begin(std::int32_t negatedSum) { return simd::broadcast<Ints>(negatedSum) * zero; }
        static Words prepare(Words codes) { return codes; }
        static Ints add(Ints sums, Words codes, Ints inputs) {
            // g++ 12 copies the sums to another register and back around the intrinsic.
            asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(codes), "v"(inputs));
            return sums;
        }
        static Ints end(Ints sums) { return sums; }
    };

    /// In each lane, the sum plus two products of 16-bit integers.
    static Ints addShortProducts(Ints sums, Words a, Words b) {
        asm("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
        return sums;
    }

    /// In each lane, the sum plus two products of BF16 numbers.
    static Floats addPairProducts(Floats sums, Words a, Words b) {
        return _mm512_dpbf16_ps(sums, __m512bh(a), __m512bh(b));
    }

    /// a0 b0 a1 b1 …, over two vectors.
    static void zip(Words a, Words b, Words& low, Words& high) {
        low = __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        high = __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    }

    /// The same within each four lanes.
    static void zipFours(Words a, Words b, Words& low, Words& high) {
        low = Words(_mm512_unpacklo_epi32(__m512i(a), __m512i(b)));
        high = Words(_mm512_unpackhi_epi32(__m512i(a), __m512i(b)));
    }

    /// Each four lanes from an address of their own, `stride` bytes apart.
    static Words loadFours(const std::byte* from, std::size_t stride) {
        __m512i words = _mm512_castsi128_si512(load<__m128i>(from));
        words = _mm512_inserti32x4(words, load<__m128i>(from + stride), 1);
        words = _mm512_inserti32x4(words, load<__m128i>(from + 2 * stride), 2);
        return Words(_mm512_inserti32x4(words, load<__m128i>(from + 3 * stride), 3));
    }

    static Floats loadHalves(const void* from) { return _mm512_cvtph_ps(load<__m256i>(from)); }
    static void storeHalves(void* to, Floats values) { store(to, _mm512_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT)); }
    /// The halves in the lower 16 bits of each lane.
    static Floats lowHalves(Words words) { return _mm512_cvtph_ps(_mm512_cvtepi32_epi16(__m512i(words))); }

    /// Each byte of `indices`, which is below 128, becomes the entry that its lower four bits pick.
    static Words lookUp(simd::SixteenBytes table, Words indices) {
        return Words(_mm512_shuffle_epi8(_mm512_broadcast_i32x4(__m128i(table)), __m512i(indices)));
    }

    /// Each 16-bit index becomes that entry of the table. A gather would take several times as long.
    template <std::size_t Entries, std::size_t Count>
    PARLOR_INLINE static void lookUpShorts(const std::uint16_t* table, Words (&indices)[Count]) {
        __m512i pages[Count];
        PARLOR_UNROLL
        for (std::size_t i = 0; i < Count; ++i)
            pages[i] = _mm512_srli_epi16(__m512i(indices[i]), 6);
        PARLOR_UNROLL
        for (std::size_t page = 0; page < Entries / 64; ++page) {
            const auto low = load<__m512i>(table + 64 * page);
            const auto high = load<__m512i>(table + 64 * page + 32);
            PARLOR_UNROLL
            for (std::size_t i = 0; i < Count; ++i) {
                const __mmask32 isHere = _mm512_cmpeq_epi16_mask(pages[i], _mm512_set1_epi16(static_cast<short>(page)));
                indices[i] = Words(_mm512_mask2_permutex2var_epi16(low, __m512i(indices[i]), isHere, high));
            }
        }
    }

    /// Each signed byte is widened to 16 bits, shifted left and masked, and then read as a half.
    static Floats loadBytesAsHalves(const void* from, int shift, std::uint16_t mask) {
        const __m256i shifted = _mm256_mullo_epi16(_mm256_cvtepi8_epi16(load<__m128i>(from)),
                                                   _mm256_set1_epi16(static_cast<short>(1 << shift)));
        return _mm512_cvtph_ps(shifted & _mm256_set1_epi16(static_cast<short>(mask)));
    }

    static Words loadBytes(const void* from) { return Words(_mm512_cvtepu8_epi32(load<__m128i>(from))); }
    static Words loadShorts(const void* from) { return Words(_mm512_cvtepu16_epi32(load<__m256i>(from))); }
    static void storeShorts(void* to, Words values) { store(to, _mm512_cvtepi32_epi16(__m512i(values))); }
    static void storeBytes(void* to, Ints values) { store(to, _mm512_cvtepi32_epi8(__m512i(values))); }

    static Ints round(Floats values) { return Ints(_mm512_cvtps_epi32(values)); }
    static Floats squareRoots(Floats values) { return _mm512_sqrt_ps(values); }
    static float sum(Floats values) { return _mm512_reduce_add_ps(values); }
    static float largest(Floats values) { return _mm512_reduce_max_ps(values); }
    static std::int32_t largest(Ints values) { return _mm512_reduce_max_epi32(__m512i(values)); }
    static std::int32_t sum(Ints values) { return _mm512_reduce_add_epi32(__m512i(values)); }
};

} // namespace

constinit const Kernels avx512Table = simd::makeTable<Avx512, false>("AVX-512 VNNI");
constinit const Kernels avx512Bf16Table = simd::makeTable<Avx512, true>("AVX-512 VNNI and BF16");

} // namespace parlor
