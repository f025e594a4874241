#include "engine/kernels/avx2/avx2_vector.h"
#include "engine/kernels/simd/table.h"
#include "engine/kernels/tuned_tables.h"

namespace parlor {
namespace {

/// AVX-512's integer products on AVX2's registers, as Intel's laptops have had them since 2022. The members are
/// described in avx512_kernels.cpp.
struct AvxVnni : Avx2Vector {
    static constexpr std::size_t tileTokens = 6;
    static constexpr bool sumsInShorts = false;

    template <simd::CodeFormat Format>
    struct ByteDot {
        static constexpr bool beatsShorts = true;
        static constexpr int zero = Format.zero;

        static Ints begin(std::int32_t negatedSum) { return simd::broadcast<Ints>(negatedSum) * zero; }
        static Words prepare(Words codes) { return codes; }
        static Ints add(Ints sums, Words codes, Ints inputs) {
            asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums) : "x"(codes), "x"(inputs));
            return sums;
        }
        static Ints end(Ints sums) { return sums; }
    };

    static Ints addShortProducts(Ints sums, Words a, Words b) {
        asm("%{vex%} vpdpwssd %2, %1, %0" : "+x"(sums) : "x"(a), "x"(b));
        return sums;
    }
};

} // namespace

constinit const Kernels avxVnniTable = simd::makeTable<AvxVnni, false>("AVX-VNNI");

} // namespace parlor
