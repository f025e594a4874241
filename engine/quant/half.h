#pragma once

#include <bit>
#include <cstdint>

namespace parlor {

/// An IEEE 754 half-precision number.
struct Half {
    std::uint16_t bits;
};

/// The upper half of a float.
struct BFloat16 {
    std::uint16_t bits;
};

inline float toFloat(BFloat16 value) {
    return std::bit_cast<float>(std::uint32_t{value.bits} << 16);
}

inline float toFloat(Half value) {
    // Without branches, so that loops over it vectorise.
    const std::uint32_t magnitude = value.bits & 0x7FFFU;
    const std::uint32_t sign = (value.bits & 0x8000U) << 16;
    const std::uint32_t isSubnormal = 0U - static_cast<std::uint32_t>(magnitude < 0x0400);
    const std::uint32_t isSpecial = 0U - static_cast<std::uint32_t>(magnitude >= 0x7C00);
    const std::uint32_t normal = ((magnitude << 13) + ((127 - 15) << 23)) | (isSpecial & 0x7F800000U);
    const auto subnormal = std::bit_cast<std::uint32_t>(static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F);
    return std::bit_cast<float>(sign | (subnormal & isSubnormal) | (normal & ~isSubnormal));
}

/// Rounds to nearest, ties to even.
inline Half toHalf(float value) {
    const auto sign = static_cast<std::uint16_t>((std::bit_cast<std::uint32_t>(value) >> 16) & 0x8000U);
    const std::uint32_t magnitude = std::bit_cast<std::uint32_t>(value) & 0x7FFFFFFFU;
    std::uint32_t bits = 0;
    if (magnitude > 0x7F800000U)
        bits = 0x7E00;
    else if (std::bit_cast<float>(magnitude) >= 65520.0F)
        bits = 0x7C00;
    else if (std::bit_cast<float>(magnitude) < 0x1p-14F) // A float near 0.5 has a subnormal half's spacing.
        bits = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) - 0x3F000000U;
    else
        bits = (magnitude - ((127 - 15) << 23) + 0xFFF + ((magnitude >> 13) & 1)) >> 13;
    return {static_cast<std::uint16_t>(sign | bits)};
}

/// For code that takes any of the three.
inline float toFloat(float number) {
    return number;
}

} // namespace parlor
