#include "engine/kernels/simd/table.h"
#include "engine/kernels/tuned_tables.h"

#include <arm_neon.h>

namespace parlor {
namespace {

using simd::load;
using simd::store;

/// Arm's vectors with the dot product of bytes. The members are described in avx512_kernels.cpp.
struct Neon {
    static constexpr std::size_t lanes = 4;
    using Floats = float __attribute__((vector_size(16)));
    using Ints = std::int32_t __attribute__((vector_size(16)));
    using Words = std::uint32_t __attribute__((vector_size(16)));

    static constexpr std::size_t tileTokens = 4;
    static constexpr std::size_t packedTokens = 4;
    static constexpr std::size_t floatTokens = 4;
    static constexpr std::size_t tileVectors = 4;
    static constexpr bool sumsInShorts = false;

    /// The dot product takes its inputs from a lane, so one load serves four steps.
    struct StepInputs {
        int8x16_t sixteen;
        std::size_t lane;
    };
    PARLOR_INLINE static StepInputs inputsOfStep(const std::int8_t* codes, std::size_t step) {
        return {load<int8x16_t>(codes + step / 4 * 16), step % 4};
    }

    /// Both sides are signed here. Codes of up to seven bits are so already, and whole bytes are centred.
    template <simd::CodeFormat Format>
    struct ByteDot {
        static constexpr bool beatsShorts = true;
        static constexpr bool isCentred = Format.bits == 8;
        static constexpr int zero = isCentred ? 128 : Format.zero;

        static Ints begin(std::int32_t negatedSum) {
            return isCentred ? Ints{} : simd::broadcast<Ints>(negatedSum) * zero;
        }
        static int8x16_t prepare(Words codes) { return int8x16_t(isCentred ? codes ^ 0x80808080U : codes); }
        PARLOR_INLINE static Ints add(Ints sums, int8x16_t codes, StepInputs inputs) {
            switch (inputs.lane) {
            case 0:
                return vdotq_laneq_s32(sums, codes, inputs.sixteen, 0);
            case 1:
                return vdotq_laneq_s32(sums, codes, inputs.sixteen, 1);
            case 2:
                return vdotq_laneq_s32(sums, codes, inputs.sixteen, 2);
            default:
                return vdotq_laneq_s32(sums, codes, inputs.sixteen, 3);
            }
        }
        static Ints end(Ints sums) { return sums; }
    };

    static Ints addShortProducts(Ints sums, Words a, Words b) {
        const int32x4_t lows = vmlal_s16(sums, vmovn_s32(Ints(a)), vmovn_s32(Ints(b)));
        return vmlal_s16(lows, vshrn_n_s32(Ints(a), 16), vshrn_n_s32(Ints(b), 16));
    }

    static void zipFours(Words a, Words b, Words& low, Words& high) {
        low = vzip1q_u32(a, b);
        high = vzip2q_u32(a, b);
    }
    static Words loadFours(const std::byte* from, std::size_t /*stride*/) { return load<Words>(from); }

    static Floats loadHalves(const void* from) { return vcvt_f32_f16(load<float16x4_t>(from)); }
    static void storeHalves(void* to, Floats values) { store(to, vcvt_f16_f32(values)); }
    static Floats lowHalves(Words words) { return vcvt_f32_f16(float16x4_t(vmovn_u32(words))); }

    static Words lookUp(simd::SixteenBytes table, Words indices) {
        return Words(vqtbl1q_u8(table, uint8x16_t(indices & 0x0F0F0F0FU)));
    }

    template <std::size_t Entries, std::size_t Count>
    PARLOR_INLINE static void lookUpShorts(const std::uint16_t* table, Words (&indices)[Count]) {
        PARLOR_UNROLL
        for (Words& two : indices) {
            auto shorts = uint16x8_t(two);
            PARLOR_UNROLL
            for (std::size_t lane = 0; lane < 2 * lanes; ++lane)
                shorts[lane] = table[shorts[lane]];
            two = Words(shorts);
        }
    }

    static Floats loadBytesAsHalves(const void* from, int shift, std::uint16_t mask) {
        const auto widened = uint16x4_t(vget_low_s16(vmovl_s8(int8x8_t(fourBytes(from)))));
        return vcvt_f32_f16(float16x4_t((widened << shift) & mask));
    }

    static Words loadBytes(const void* from) { return vmovl_u16(vget_low_u16(vmovl_u8(fourBytes(from)))); }
    static Words loadShorts(const void* from) { return vmovl_u16(load<uint16x4_t>(from)); }
    static void storeShorts(void* to, Words values) { store(to, vmovn_u32(values)); }
    static void storeBytes(void* to, Ints values) {
        const int16x4_t shorts = vmovn_s32(values);
        store(to, uint32x2_t(vmovn_s16(vcombine_s16(shorts, shorts)))[0]);
    }

    static Ints round(Floats values) { return vcvtnq_s32_f32(values); }
    static Floats squareRoots(Floats values) { return vsqrtq_f32(values); }
    static float sum(Floats values) { return vaddvq_f32(values); }
    static std::int32_t sum(Ints values) { return vaddvq_s32(values); }
    static float largest(Floats values) { return vmaxvq_f32(values); }
    static std::int32_t largest(Ints values) { return vmaxvq_s32(values); }

private:
    static uint8x8_t fourBytes(const void* from) { return uint8x8_t(vdup_n_u32(load<std::uint32_t>(from))); }
};

} // namespace

constinit const Kernels neonTable = simd::makeTable<Neon, false>("NEON");

} // namespace parlor
