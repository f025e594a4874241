#include "tests/engine/kernels/plain_kernels.h"

#include "engine/kernels/simd/table.h"

#include <algorithm>
#include <cmath>

namespace parlor::test {
namespace {

using simd::load;
using simd::store;

/// The members are described in avx512_kernels.cpp.
struct Plain {
    static constexpr std::size_t lanes = 16;
    using Floats = float __attribute__((vector_size(64)));
    using Ints = std::int32_t __attribute__((vector_size(64)));
    using Words = std::uint32_t __attribute__((vector_size(64)));
    using Shorts = std::uint16_t __attribute__((vector_size(32)));
    using Bytes = simd::SixteenBytes;

    static constexpr std::size_t tileTokens = 6;
    static constexpr std::size_t packedTokens = 8;
    static constexpr std::size_t floatTokens = 4;
    static constexpr std::size_t tileVectors = 4;
    static constexpr bool sumsInShorts = false;

    template <simd::CodeFormat Format>
    struct ByteDot {
        static constexpr bool beatsShorts = true;
        static constexpr int zero = Format.zero;

        static Ints begin(std::int32_t negatedSum) { return simd::broadcast<Ints>(negatedSum) * zero; }
        /// Drops any bit that a layout has promised not to set.
        static Words prepare(Words codes) { return codes & (((1U << Format.bits) - 1) * 0x01010101U); }
        static Ints add(Ints sums, Words codes, Ints inputs) {
            for (int shift = 0; shift < 32; shift += 8)
                sums += Ints((codes >> shift) & 255U) * (Ints(Words(inputs) << (24 - shift)) >> 24);
            return sums;
        }
        static Ints end(Ints sums) { return sums; }
    };

    static Ints addShortProducts(Ints sums, Words a, Words b) {
        return sums + (Ints(a) >> 16) * (Ints(b) >> 16) + (Ints(a << 16) >> 16) * (Ints(b << 16) >> 16);
    }

    static Floats addPairProducts(Floats sums, Words a, Words b) {
        return sums + Floats(a & 0xFFFF0000U) * Floats(b & 0xFFFF0000U) + Floats(a << 16) * Floats(b << 16);
    }

    static void zip(Words a, Words b, Words& low, Words& high) {
        for (std::size_t i = 0; i < lanes; ++i) {
            low[i] = (i % 2 == 0 ? a : b)[i / 2];
            high[i] = (i % 2 == 0 ? a : b)[(lanes + i) / 2];
        }
    }

    static void zipFours(Words a, Words b, Words& low, Words& high) {
        for (std::size_t i = 0; i < lanes; ++i) {
            low[i] = (i % 2 == 0 ? a : b)[i / 4 * 4 + i % 4 / 2];
            high[i] = (i % 2 == 0 ? a : b)[i / 4 * 4 + i % 4 / 2 + 2];
        }
    }
    static Words loadFours(const std::byte* from, std::size_t stride) {
        return fromLanes<Words>([&](std::size_t i) { return load<std::uint32_t>(from + i / 4 * stride + i % 4 * 4); });
    }

    static Floats loadHalves(const void* from) { return lowHalves(loadShorts(from)); }
    static void storeHalves(void* to, Floats values) {
        storeShorts(to, fromLanes<Words>([&](std::size_t i) { return toHalf(values[i]).bits; }));
    }
    static Floats lowHalves(Words words) {
        return fromLanes<Floats>([&](std::size_t i) { return toFloat(Half{static_cast<std::uint16_t>(words[i])}); });
    }

    static Words lookUp(Bytes table, Words indices) {
        Words entries{};
        for (int shift = 0; shift < 32; shift += 8)
            entries |= fromLanes<Words>([&](std::size_t i) {
                           return (indices[i] >> shift & 128U) != 0 ? 0 : table[indices[i] >> shift & 15U];
                       })
                       << shift;
        return entries;
    }

    template <std::size_t Entries, std::size_t Count>
    static void lookUpShorts(const std::uint16_t* table, Words (&indices)[Count]) {
        for (Words& two : indices)
            two = fromLanes<Words>([&](std::size_t i) { return table[two[i] & 0xFFFFU] | table[two[i] >> 16] << 16; });
    }

    static Floats loadBytesAsHalves(const void* from, int shift, std::uint16_t mask) {
        return lowHalves(Words(Ints(loadBytes(from) << 24) >> (24 - shift)) & mask);
    }

    static Words loadBytes(const void* from) { return __builtin_convertvector(load<Bytes>(from), Words); }
    static Words loadShorts(const void* from) { return __builtin_convertvector(load<Shorts>(from), Words); }
    static void storeShorts(void* to, Words values) { store(to, __builtin_convertvector(values, Shorts)); }
    static void storeBytes(void* to, Ints values) { store(to, __builtin_convertvector(values, Bytes)); }

    static Ints round(Floats values) {
        return fromLanes<Ints>([&](std::size_t i) { return static_cast<std::int32_t>(std::lrint(values[i])); });
    }
    static Floats squareRoots(Floats values) {
        return fromLanes<Floats>([&](std::size_t i) { return std::sqrt(values[i]); });
    }
    static auto sum(auto values) {
        return reduce(values, [](auto a, auto b) { return a + b; });
    }
    static auto largest(auto values) {
        return reduce(values, [](auto a, auto b) { return std::max(a, b); });
    }

private:
    template <typename Vector>
    static Vector fromLanes(const auto& lane) {
        Vector result{};
        for (std::size_t i = 0; i < lanes; ++i)
            result[i] = lane(i);
        return result;
    }
    static auto reduce(auto values, auto combine) {
        auto result = values[0];
        for (std::size_t i = 1; i < lanes; ++i)
            result = combine(result, values[i]);
        return result;
    }
};

} // namespace

constinit const Kernels plainTable = simd::makeTable<Plain, true>("Plain C++");

} // namespace parlor::test
