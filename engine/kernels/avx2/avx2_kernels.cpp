#include "engine/kernels/avx2/avx2_vector.h"
#include "engine/kernels/simd/table.h"
#include "engine/kernels/tuned_tables.h"

namespace parlor {
namespace {

/// The members are described in avx512_kernels.cpp.
struct Avx2 : Avx2Vector {
    static constexpr std::size_t tileTokens = 4;

    /// AVX2 multiplies bytes into 16-bit sums of two products, which saturate.
    template <int Bits, std::size_t Steps>
    struct ByteDot {
        /// Whole bytes would overflow even one such sum, so their signs move over to the inputs.
        static constexpr bool isSigned = Bits == 8;
        /// Small codes can stay in 16 bits through all the steps.
        static constexpr bool staysShort = ((1 << Bits) - 1) * 127 * 2 * Steps <= 32767;
        static constexpr bool beatsShorts = staysShort;

        struct Codes {
            __m256i magnitudes;
            __m256i signs;
        };

        static Ints begin(Ints /*start*/) { return Ints{}; }
        static Codes prepare(Words codes) {
            const auto centred = __m256i(codes ^ 0x80808080U);
            return {isSigned ? _mm256_abs_epi8(centred) : __m256i(codes), centred};
        }
        static Ints add(Ints sums, Codes codes, Ints inputs) {
            const auto bytes = isSigned ? _mm256_sign_epi8(__m256i(inputs), codes.signs) : __m256i(inputs);
            const __m256i pairs = _mm256_maddubs_epi16(codes.magnitudes, bytes);
            return inOrder(staysShort ? Ints(_mm256_add_epi16(__m256i(sums), pairs)) : sums + widen(pairs));
        }
        static Ints end(Ints sums, Ints start) {
            return isSigned ? sums : (staysShort ? widen(__m256i(sums)) : sums) + start;
        }
        static Ints widen(__m256i pairs) { return Ints(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1))); }
    };

    static Ints addShortProducts(Ints sums, Words a, Words b) {
        return inOrder(sums + Ints(_mm256_madd_epi16(__m256i(a), __m256i(b))));
    }

private:
    /// Without this, g++ computes all the products first and spills them.
    static Ints inOrder(Ints sums) {
        asm("" : "+x"(sums));
        return sums;
    }
};

} // namespace

constinit const Kernels avx2Table = simd::makeTable<Avx2, false>("AVX2");

} // namespace parlor
