#pragma once

#include "engine/quant/half.h"

#include <cstddef>
#include <cstdint>

/// GGUF's quantised blocks, byte for byte. `low` holds four bits of each code, and `high` the rest.
namespace parlor {

/// weight = scale × code
struct BlockQ8_0 {
    static constexpr std::size_t size = 32;
    Half scale;
    std::int8_t codes[32];
};

/// weight = scale × (code − 8). Byte i holds code i, and code i + 16 in its upper half.
struct BlockQ4_0 {
    static constexpr std::size_t size = 32;
    Half scale;
    std::uint8_t low[16];
};

/// weight = scale × code + offset
struct BlockQ4_1 {
    static constexpr std::size_t size = 32;
    Half scale;
    Half offset;
    std::uint8_t low[16];
};

/// weight = scale × (code − 16). Bit i of `high` is code i's fifth bit.
struct BlockQ5_0 {
    static constexpr std::size_t size = 32;
    Half scale;
    std::uint8_t high[4];
    std::uint8_t low[16];
};

/// weight = scale × code + offset
struct BlockQ5_1 {
    static constexpr std::size_t size = 32;
    Half scale;
    Half offset;
    std::uint8_t high[4];
    std::uint8_t low[16];
};

/// Eight groups of 32: weight = scale × group's scale × code − minScale × group's min.
///
/// Groups 0 to 3 have their six-bit scales in bytes 0 to 3 of `groups`, and their mins in bytes 4 to 7. Groups 4 to 7
/// have four bits of each in bytes 8 to 11, and the other two on top of those first eight bytes. Each 32 bytes of `low`
/// hold an even group, and the next one in their upper halves.
struct BlockQ4_K {
    static constexpr std::size_t size = 256;
    Half scale;
    Half minScale;
    std::uint8_t groups[12];
    std::uint8_t low[128];
};

/// As Q4_K. Bit g of high[i] is the fifth bit of code i in group g.
struct BlockQ5_K {
    static constexpr std::size_t size = 256;
    Half scale;
    Half minScale;
    std::uint8_t groups[12];
    std::uint8_t high[32];
    std::uint8_t low[128];
};

/// Sixteen groups of 16: weight = scale × group's scale × (code − 32).
///
/// Each half of the block is four runs of 32 codes. Its 64 bytes of `low` hold runs 0 and 1, and runs 2 and 3 in their
/// upper halves; its 32 bytes of `high` hold two bits of each run.
struct BlockQ6_K {
    static constexpr std::size_t size = 256;
    std::uint8_t low[128];
    std::uint8_t high[64];
    std::int8_t groupScales[16];
    Half scale;
};

/// Sixteen groups of 16: weight = scale × group's scale × code − minScale × group's min. A byte of `groups` has the
/// scale in its lower half, and the min in its upper. Each 32 bytes of `low` hold two bits of four runs of 32 codes.
struct BlockQ2_K {
    static constexpr std::size_t size = 256;
    std::uint8_t groups[16];
    std::uint8_t low[64];
    Half scale;
    Half minScale;
};

/// Sixteen groups of 16: weight = scale × (group's scale − 32) × (code − 4). `low` is as in Q2_K, and bit r of high[i]
/// is the third bit of code i in run r. Group g has four bits in groupsLow[g mod 8], and two in groupsHigh[g mod 4].
struct BlockQ3_K {
    static constexpr std::size_t size = 256;
    std::uint8_t high[32];
    std::uint8_t low[64];
    std::uint8_t groupsLow[8];
    std::uint8_t groupsHigh[4];
    Half scale;
};

inline constexpr std::int8_t nonLinearLevels[16] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                                    1,    13,   25,  38,  53,  69,  89,  113};

/// weight = scale × nonLinearLevels[code], with `low` as in Q4_0.
struct BlockIQ4_NL {
    static constexpr std::size_t size = 32;
    Half scale;
    std::uint8_t low[16];
};

/// Eight groups like IQ4_NL's blocks, each with scale × (its own six bits − 32).
struct BlockIQ4_XS {
    static constexpr std::size_t size = 256;
    Half scale;
    std::uint8_t groupsHigh[2];
    std::uint8_t groupsLow[4];
    std::uint8_t low[128];
};

/// The four-bit floats E2M1, doubled to make them whole.
inline constexpr std::int8_t doubledFp4Levels[16] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

/// weight = 2^(exponent − 128) × doubledFp4Levels[code], with `low` as in Q4_0.
struct BlockMXFP4 {
    static constexpr std::size_t size = 32;
    std::uint8_t exponent;
    std::uint8_t low[16];
};

/// Four groups of 16: weight = group's scale / 2 × doubledFp4Levels[code]. The scales are E4M3 floats without a sign.
/// A group's eight bytes hold its first codes, and the later ones in their upper halves.
struct BlockNVFP4 {
    static constexpr std::size_t size = 64;
    std::uint8_t groupScales[4];
    std::uint8_t low[32];
};

// The rest are in no file. Weights whose scales are in other tensors are gathered into them, without rounding.

/// weight = scale × code + offset, for GPTQ and MLX. The codes are in order, from the lowest bits of the first byte.
template <std::size_t Bits, std::size_t Size, typename Number>
struct BlockAffine {
    static constexpr std::size_t bits = Bits;
    static constexpr std::size_t size = Size;
    Number scale;
    Number offset;
    std::uint8_t low[Size * Bits / 8];
};

using BlockA4_32 = BlockAffine<4, 32, float>;
using BlockA4_64_F16 = BlockAffine<4, 64, Half>;
using BlockA4_64_BF16 = BlockAffine<4, 64, BFloat16>;
using BlockA4_128 = BlockAffine<4, 128, float>;
using BlockA8_64 = BlockAffine<8, 64, float>;

} // namespace parlor
