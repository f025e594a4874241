#pragma once

#include <cstddef>
#include <cstdint>

namespace parlor {

/// The IQ types store an index into such a book for every four or eight weights.
struct Codebook {
    /// Each has a nibble for each of the weights 0, 2, 1 and 3, from the lowest up, which is the order that the kernels
    /// spread most cheaply. It picks a level. In a book of eights, its upper two bits pick that of the weight four
    /// later.
    const std::uint16_t* entries;
    std::size_t size;
    std::size_t width; ///< The weights in an entry.
    std::int8_t levels[8];

    int levelAt(std::size_t index, std::size_t weight) const {
        const unsigned nibble = entries[index] >> (weight % 2 * 8 + weight / 2 % 2 * 4) & 15U;
        return levels[width == 4 ? nibble : nibble >> (weight / 4 * 2) & 3U];
    }
};

extern const std::uint16_t entriesOfIQ2_XXS[256];
extern const std::uint16_t entriesOfIQ2_XS[512];
extern const std::uint16_t entriesOfIQ2_S[1024];
extern const std::uint16_t entriesOfIQ3_XXS[256];
extern const std::uint16_t entriesOfIQ3_S[512];
extern const std::uint16_t entriesOfIQ1[2048];

inline constexpr Codebook bookOfIQ2_XXS{entriesOfIQ2_XXS, 256, 8, {8, 25, 43}};
inline constexpr Codebook bookOfIQ2_XS{entriesOfIQ2_XS, 512, 8, {8, 25, 43}};
inline constexpr Codebook bookOfIQ2_S{entriesOfIQ2_S, 1024, 8, {8, 25, 43}};
inline constexpr Codebook bookOfIQ3_XXS{entriesOfIQ3_XXS, 256, 4, {4, 12, 20, 28, 36, 44, 52, 62}};
inline constexpr Codebook bookOfIQ3_S{entriesOfIQ3_S, 512, 4, {1, 3, 5, 7, 9, 11, 13, 15}};
inline constexpr Codebook bookOfIQ1{entriesOfIQ1, 2048, 8, {-1, 0, 1}};

} // namespace parlor
