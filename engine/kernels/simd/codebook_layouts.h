#pragma once

#include "engine/kernels/simd/layouts.h"
#include "engine/quant/codebooks.h"
#include "engine/quant/small_blocks.h"

#include <utility>

/// The layouts of the IQ1, IQ2 and IQ3 types. Their codes would take up to twice the memory as planes, so the indices
/// stay, and each run is looked up as it is used:
///
///     indices   two of 16 bits in a word
///     entries   the book's, in their place
///     nibbles   a word for two steps: each weight's level, below a flag for its sign or for IQ1's eighth
///     codes     from a table of sixteen bytes
///
/// Packing only puts the flags in the order of the nibbles: bit n of each of a word's nibbles is for word n of them.
namespace parlor::simd {

/// Where a step is among a run's nibbles: its word, plus 4 for the upper ones. It follows from which indices share a
/// word, and those are every other byte of the file's.
PARLOR_INLINE constexpr std::size_t placeOfStep(std::size_t width, std::size_t step) {
    return width == 8 ? step : step % 2 + step / 4 * 2 + step / 2 % 2 * 4;
}

/// `Self` has scale(group), flags(run) and indices(run, words), and may rearrange(run, write).
template <typename V, typename Self, typename Block, const Codebook& Book, int Bits, std::size_t GroupSize>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): layouts are aggregates.
struct CodebookLayout : InterleavedBlock<V, Block, 0> {
    using Words = typename V::Words;
    static constexpr CodeFormat format{
        .bits = Bits, .zero = 1 << (Bits - 1), .groupSize = GroupSize, .hasOffset = false};
    static constexpr bool hasShortBatchKernels = false; ///< The lookups cost far more than storing their codes.
    static constexpr std::size_t width = Book.width;
    static constexpr std::size_t indexWords = InputBlock::size / width / 2;
    static constexpr std::size_t flagBit = width == 8 ? 2 : 3;

    PARLOR_INLINE void rearrange(std::size_t /*run*/, const auto& /*write*/) const {}

    PARLOR_INLINE static auto readerOf(const Self (&sides)[2], std::size_t run) {
        Words entries[2 * indexWords];
        sides[0].indices(run, entries);
        sides[1].indices(run, entries + indexWords);
        constexpr const std::uint16_t* book = Book.entries;
        V::template lookUpShorts<Book.size>(book, entries);
        PARLOR_UNROLL
        for (Words& two : entries) // Each byte then has a nibble of both entries.
            two = (two & 0xF0F00F0FU) | (two << 12 & 0x0F0F0000U) | (two >> 12 & 0x0000F0F0U);
        const Words flags[2] = {sides[0].flags(run), sides[1].flags(run)};
        return [=](std::size_t step, Words(&codes)[2]) PARLOR_INLINE_LAMBDA {
            codes[0] = codesAt(placeOfStep(width, step), entries, flags[0]);
            codes[1] = codesAt(placeOfStep(width, step), entries + indexWords, flags[1]);
        };
    }

    PARLOR_INLINE static Words codesAt(std::size_t place, const Words* entries, Words flags) {
        constexpr SixteenBytes table = codeTable(std::make_index_sequence<16>());
        const std::size_t word = place % 4;
        Words nibbles =
            (word < flagBit ? flags << (flagBit - word) : flags >> (word - flagBit)) & (0x11111111U << flagBit);
        nibbles |= width == 8 ? entries[word / 2] >> (word % 2 * 2) & 0x33333333U : entries[word];
        nibbles >>= place / 4 * 4;
        return V::lookUp(table, width == 8 ? nibbles : nibbles & 0x0F0F0F0FU);
    }

    template <std::size_t... Nibbles>
    static consteval SixteenBytes codeTable(std::index_sequence<Nibbles...> /*all*/) {
        const auto codeOf = [](std::size_t nibble) {
            const std::int8_t level = Book.levels[nibble % (1 << flagBit)];
            const int sign = (nibble >> flagBit) % 2 != 0 ? -1 : 1;
            const bool isInEighths = Book.levels[0] < 0;
            return static_cast<std::uint8_t>(format.zero + (isInEighths ? 8 * level + sign : sign * level));
        };
        return SixteenBytes{codeOf(Nibbles)...};
    }

    /// The low bytes of four indices, as two words.
    PARLOR_INLINE void splitIndices(std::size_t offset, Words* words) const {
        words[0] = this->word(offset) & evenBytes;
        words[1] = this->word(offset) >> 8 & evenBytes;
    }

    /// Adds their `bits` further bits, which are `pitch` bits apart in `high`.
    PARLOR_INLINE static void addHighBits(Words high, std::size_t bits, std::size_t pitch, Words* words) {
        const Words both = high << 8 | high << (24 - 2 * pitch);
        words[0] |= both & ((1U << bits) - 1) * 0x01000100U;
        words[1] |= both >> pitch & ((1U << bits) - 1) * 0x01000100U;
    }

    /// From a bit for each weight in order.
    PARLOR_INLINE static Words arrangeFlags(Words inOrder) {
        Words flags{};
        PARLOR_UNROLL
        for (std::size_t step = 0; step < runSteps; ++step)
            flags |= spreadFourBits(inOrder >> (4 * step)) << placeOfStep(width, step);
        return flags;
    }

    /// From four times seven signs. The four bits above them go where the eighth signs belong, as spare bits.
    PARLOR_INLINE static Words arrangeSevens(Words sevens) {
        Words inOrder{};
        PARLOR_UNROLL
        for (std::size_t eight = 0; eight < 4; ++eight)
            inOrder |= ((sevens >> (7 * eight) & 127U) | (sevens >> (21 + eight) & 128U)) << (8 * eight);
        return arrangeFlags(inOrder);
    }

    /// One of them, moved to bit `to`.
    PARLOR_INLINE static Words spareBit(Words flags, std::size_t eight, std::size_t to) {
        return flags >> (24 + placeOfStep(width, 2 * eight + 1) - to) & 1U << to;
    }

    PARLOR_INLINE static Words spareNibble(Words flags) {
        return spareBit(flags, 0, 0) | spareBit(flags, 1, 1) | spareBit(flags, 2, 2) | spareBit(flags, 3, 3);
    }

    /// Adding the parity of all eight bits to the spare one leaves that of the other seven.
    PARLOR_INLINE static Words withEighthSigns(Words flags) {
        Words parity = flags ^ flags << 16;
        parity ^= parity << 8;
        return flags ^ ((parity ^ parity << 1) & 0xAA000000U);
    }

    PARLOR_INLINE Words nibble(std::size_t offset, std::size_t index) const {
        return this->word(offset + index / 8 * 4) >> (index % 8 * 4) & 15U;
    }

    PARLOR_INLINE static auto oddMultiple(typename V::Floats scale, Words groupScale) {
        return scale * toFloats<V>(groupScale + groupScale + 1U);
    }
};

/// IQ2_XXS and IQ3_XXS, whose runs each have a word of signs and a scale.
template <typename V, typename Block, const Codebook& Book>
struct LayoutXXS : CodebookLayout<V, LayoutXXS<V, Block, Book>, Block, Book, 7, 32> {
    static constexpr bool isIQ2 = Book.width == 8;

    PARLOR_INLINE static std::size_t signsAt(std::size_t run) {
        return isIQ2 ? offsetof(BlockIQ2_XXS, runs) + 8 * run + 4 : offsetof(BlockIQ3_XXS, signsAndScales) + 4 * run;
    }
    PARLOR_INLINE void rearrange(std::size_t run, const auto& write) const {
        write(signsAt(run), this->arrangeSevens(this->word(signsAt(run))));
    }
    PARLOR_INLINE void indices(std::size_t run, typename V::Words* words) const {
        this->splitIndices(sizeof(Half) + 8 * run, words);
        if constexpr (!isIQ2)
            this->splitIndices(sizeof(Half) + 8 * run + 4, words + 2);
    }
    PARLOR_INLINE auto flags(std::size_t run) const { return this->withEighthSigns(this->word(signsAt(run))); }
    PARLOR_INLINE auto scale(std::size_t run) const {
        return this->oddMultiple(this->half(0) * (isIQ2 ? 0.125F : 0.25F), this->spareNibble(this->word(signsAt(run))));
    }
};

/// Packing makes its runs like IQ2_XXS's, with the indices' ninth bits as the spare ones.
template <typename V>
struct LayoutIQ2_XS : CodebookLayout<V, LayoutIQ2_XS<V>, BlockIQ2_XS, bookOfIQ2_XS, 7, 16> {
    using Words = typename V::Words;

    PARLOR_INLINE static std::size_t runAt(std::size_t run) { return offsetof(BlockIQ2_XS, eights) + 8 * run; }

    PARLOR_INLINE void rearrange(std::size_t run, const auto& write) const {
        Words lowBytes{};
        Words sevens{};
        PARLOR_UNROLL
        for (std::size_t eight = 0; eight < 4; ++eight) {
            const Words stored = this->bytesFrom(runAt(run) + 2 * eight);
            lowBytes |= (stored & 255U) << (8 * eight);
            sevens |= (stored >> 9 & 127U) << (7 * eight) | (stored & 256U) << (20 + eight);
        }
        write(runAt(run), lowBytes);
        write(runAt(run) + 4, this->arrangeSevens(sevens));
    }
    PARLOR_INLINE void indices(std::size_t run, Words* words) const {
        this->splitIndices(runAt(run), words);
        const Words signs = this->word(runAt(run) + 4);
        words[0] |= this->spareBit(signs, 0, 8) | this->spareBit(signs, 2, 24);
        words[1] |= this->spareBit(signs, 1, 8) | this->spareBit(signs, 3, 24);
    }
    PARLOR_INLINE auto flags(std::size_t run) const { return this->withEighthSigns(this->word(runAt(run) + 4)); }
    PARLOR_INLINE auto scale(std::size_t group) const {
        return this->oddMultiple(this->half(0) * 0.125F, this->nibble(offsetof(BlockIQ2_XS, groupScales), group));
    }
};

/// IQ2_S and IQ3_S, which store every sign.
template <typename V, typename Block, const Codebook& Book, int Bits, std::size_t GroupSize>
struct LayoutS : CodebookLayout<V, LayoutS<V, Block, Book, Bits, GroupSize>, Block, Book, Bits, GroupSize> {
    static constexpr bool isIQ2 = Book.width == 8;

    PARLOR_INLINE void rearrange(std::size_t run, const auto& write) const {
        write(offsetof(Block, signs) + 4 * run, this->arrangeFlags(flags(run)));
    }
    PARLOR_INLINE void indices(std::size_t run, typename V::Words* words) const {
        constexpr std::size_t bits = isIQ2 ? 2 : 1;
        const auto high = this->byte(offsetof(Block, high) + run);
        PARLOR_UNROLL
        for (std::size_t four = 0; four < 2 / bits; ++four) {
            this->splitIndices(offsetof(Block, indices) + 8 / bits * run + 4 * four, words + 2 * four);
            this->addHighBits(high >> (4 * four), bits, bits, words + 2 * four);
        }
    }
    PARLOR_INLINE auto flags(std::size_t run) const { return this->word(offsetof(Block, signs) + 4 * run); }
    PARLOR_INLINE auto scale(std::size_t group) const {
        return this->oddMultiple(this->half(0) * (isIQ2 ? 0.125F : 1),
                                 this->nibble(offsetof(Block, groupScales), group));
    }
};

template <typename V>
struct LayoutIQ1_S : CodebookLayout<V, LayoutIQ1_S<V>, BlockIQ1_S, bookOfIQ1, 5, 32> {
    using Words = typename V::Words;

    PARLOR_INLINE Words ofRun(std::size_t run) const {
        return this->bytesFrom(offsetof(BlockIQ1_S, runs) + 2 * run) & 0xFFFFU;
    }
    PARLOR_INLINE void indices(std::size_t run, Words* words) const {
        this->splitIndices(offsetof(BlockIQ1_S, indices) + 4 * run, words);
        this->addHighBits(ofRun(run), 3, 3, words);
    }
    PARLOR_INLINE Words flags(std::size_t run) const { return -(ofRun(run) >> 15); }
    PARLOR_INLINE auto scale(std::size_t run) const {
        return this->oddMultiple(this->half(0) * 0.125F, ofRun(run) >> 12 & 7U);
    }
};

template <typename V>
struct LayoutIQ1_M : CodebookLayout<V, LayoutIQ1_M<V>, BlockIQ1_M, bookOfIQ1, 5, 16> {
    using Words = typename V::Words;

    PARLOR_INLINE Words high(std::size_t run) const {
        return this->bytesFrom(offsetof(BlockIQ1_M, high) + 2 * run) & 0xFFFFU;
    }
    PARLOR_INLINE void indices(std::size_t run, Words* words) const {
        this->splitIndices(offsetof(BlockIQ1_M, indices) + 4 * run, words);
        this->addHighBits(high(run), 3, 4, words);
    }
    /// Each nibble's top bit serves two steps.
    PARLOR_INLINE Words flags(std::size_t run) const {
        const Words tops = high(run) >> 3 & 0x1111U;
        const Words pairs = (tops | tops >> 2) & 0x0505U;
        return ((pairs | pairs >> 4) & 0x55U) * 0x03030303U;
    }
    PARLOR_INLINE auto scale(std::size_t group) const {
        constexpr std::size_t start = offsetof(BlockIQ1_M, scales);
        const Words quarters = (this->word(start) >> 12 & 0x000F000FU) | (this->word(start + 4) >> 4 & 0x0F000F00U);
        return this->oddMultiple(V::lowHalves(quarters | quarters >> 12) * 0.125F,
                                 this->bytesFrom(start + group / 4 * 2) >> (group % 4 * 3) & 7U);
    }
};

} // namespace parlor::simd
