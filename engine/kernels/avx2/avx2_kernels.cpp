#include "engine/kernels/avx2/avx2_vector.h"
#include "engine/kernels/simd/table.h"
#include "engine/kernels/tuned_tables.h"

namespace parlor {
namespace {

/// The members are described in avx512_kernels.cpp.
struct Avx2 : Avx2Vector {
    static constexpr std::size_t tileTokens = 4;
    static constexpr bool sumsInShorts = true;

    /// AVX2 multiplies bytes into 16-bit sums of two products. A group's sums stay in 16 bits: they may wrap on the
    /// way, but with the codes' zero in the middle of their range, they fit in the end.
    template <simd::CodeFormat Format, int Bits = Format.bits>
    struct ByteDot {
        static constexpr bool beatsShorts = true;
        static constexpr int zero = Format.bits > 4 ? 1 << (Format.bits - 1) : Format.zero;
        static_assert(zero == Format.zero || Format.hasOffset);
        static_assert(simd::larger(zero, (1 << Format.bits) - 1 - zero) * 127 * Format.groupSize / 2 <= 32767);

        static Ints begin(std::int32_t negatedSums) {
            return Ints(Shorts(simd::broadcast<Ints>(negatedSums)) * std::uint16_t{zero});
        }
        static Words prepare(Words codes) { return codes; }
        static Ints add(Ints sums, Words codes, Ints inputs) {
            return inOrder(Ints(Shorts(sums) + Shorts(_mm256_maddubs_epi16(__m256i(codes), __m256i(inputs)))));
        }
        static Ints end(Ints sums) { return widen(__m256i(sums)); }
    };

    /// Seven bits fit one such sum and no more, so each step is widened.
    template <simd::CodeFormat Format>
    struct ByteDot<Format, 7> {
        static constexpr bool beatsShorts = true;
        static constexpr int zero = Format.zero;

        static Ints begin(std::int32_t negatedSums) {
            return Ints(_mm256_madd_epi16(_mm256_set1_epi32(negatedSums), _mm256_set1_epi16(zero)));
        }
        static Words prepare(Words codes) { return codes; }
        static Ints add(Ints sums, Words codes, Ints inputs) {
            return inOrder(sums + widen(_mm256_maddubs_epi16(__m256i(codes), __m256i(inputs))));
        }
        static Ints end(Ints sums) { return sums; }
    };

    /// Whole bytes would saturate even one such sum, so their signs move over to the inputs.
    template <simd::CodeFormat Format>
    struct ByteDot<Format, 8> {
        static constexpr bool beatsShorts = false;
        static constexpr int zero = 128;

        struct Codes {
            __m256i magnitudes;
            __m256i signs;
        };

        static Ints begin(std::int32_t /*negatedSums*/) { return Ints{}; }
        static Codes prepare(Words codes) {
            const auto centred = __m256i(codes ^ 0x80808080U);
            return {_mm256_abs_epi8(centred), centred};
        }
        static Ints add(Ints sums, Codes codes, Ints inputs) {
            const __m256i bytes = _mm256_sign_epi8(__m256i(inputs), codes.signs);
            return inOrder(sums + widen(_mm256_maddubs_epi16(codes.magnitudes, bytes)));
        }
        static Ints end(Ints sums) { return sums; }
    };

    static Ints addShortProducts(Ints sums, Words a, Words b) {
        return inOrder(sums + Ints(_mm256_madd_epi16(__m256i(a), __m256i(b))));
    }

private:
    using Shorts = std::uint16_t __attribute__((vector_size(32)));

    static Ints widen(__m256i pairs) { return Ints(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1))); }

    /// Without this, g++ computes all the products first and spills them.
    static Ints inOrder(Ints sums) {
        asm("" : "+x"(sums));
        return sums;
    }
};

} // namespace

constinit const Kernels avx2Table = simd::makeTable<Avx2, false>("AVX2");

} // namespace parlor
