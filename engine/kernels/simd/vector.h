#pragma once

#include "engine/kernels/kernels.h"

#include <cstring>

/// The tuned kernels are written once, as templates over a vector type V for each instruction set. V has
///
///   lanes                      the 32-bit lanes of a vector
///   Floats, Ints, Words        GCC vectors of float, int32 and uint32, which bring the arithmetic operators
///   tileTokens, packedTokens,  the sizes of register tiles, chosen to fill its registers
///   floatTokens, tileVectors
///   and the few operations that operators cannot spell: see avx512/avx512_kernels.cpp.
///
/// Everything in simd/ depends on V, which is local to one file. So the linker can never hand code that was built for
/// one instruction set to a caller in another. For the same reason, these files call no inline function from elsewhere.
namespace parlor::simd {

#define PARLOR_INLINE [[gnu::always_inline]] inline
#define PARLOR_INLINE_LAMBDA __attribute__((always_inline))
#define PARLOR_UNROLL _Pragma("GCC unroll 16")

inline constexpr std::size_t cacheLine = 64;

using SixteenBytes = std::uint8_t __attribute__((vector_size(16)));

PARLOR_INLINE constexpr std::size_t smaller(std::size_t a, std::size_t b) {
    return a < b ? a : b;
}

template <typename T>
PARLOR_INLINE T load(const void* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

template <typename T>
PARLOR_INLINE void store(void* to, T value) {
    std::memcpy(to, &value, sizeof value);
}

template <typename Vector, typename Number>
PARLOR_INLINE Vector broadcast(Number value) {
    return value - Vector{}; // Unlike a sum with zero, the compiler may drop this.
}

template <typename V>
PARLOR_INLINE typename V::Floats toFloats(auto integers) {
    return __builtin_convertvector(__builtin_bit_cast(typename V::Ints, integers), typename V::Floats);
}

template <typename Vector>
PARLOR_INLINE constexpr Vector larger(Vector a, Vector b) {
    return a > b ? a : b;
}

/// `lanes` numbers of a float type, as floats.
template <typename V, WeightType Type>
PARLOR_INLINE typename V::Floats loadNumbers(const std::byte* numbers) {
    if constexpr (Type == WeightType::F32)
        return load<typename V::Floats>(numbers);
    else if constexpr (Type == WeightType::F16)
        return V::loadHalves(numbers);
    else
        return __builtin_bit_cast(typename V::Floats, V::loadShorts(numbers) << 16);
}

template <WeightType Type>
inline constexpr std::size_t numberBytes = Type == WeightType::F32 ? 4 : 2;

/// The first `count` lanes from memory, and zeros after them.
template <typename V, WeightType Type>
PARLOR_INLINE typename V::Floats loadSome(const std::byte* numbers, std::size_t count) {
    if (count >= V::lanes) [[likely]]
        return loadNumbers<V, Type>(numbers);
    std::byte padded[V::lanes * numberBytes<Type>] = {};
    std::memcpy(padded, numbers, count * numberBytes<Type>);
    return loadNumbers<V, Type>(padded);
}

/// Writes or adds the first `count` lanes of a result.
template <typename V>
PARLOR_INLINE void emit(float* to, typename V::Floats sums, std::size_t count, bool accumulate) {
    if (count >= V::lanes) [[likely]] {
        store(to, accumulate ? sums + load<typename V::Floats>(to) : sums);
        return;
    }
    float values[V::lanes];
    store(values, sums);
    for (std::size_t lane = 0; lane < count; ++lane)
        to[lane] = accumulate ? to[lane] + values[lane] : values[lane];
}

/// Writes or adds a tile that is two vectors wide, of which `rows` lanes count.
template <typename V, std::size_t Tokens>
PARLOR_INLINE void emitTile(const typename V::Floats (&sums)[Tokens][2], std::size_t rows, Outputs outputs,
                            std::size_t firstToken) {
    PARLOR_UNROLL
    for (std::size_t token = 0; token < Tokens; ++token) {
        float* output = outputs.data + (firstToken + token) * outputs.stride;
        emit<V>(output, sums[token][0], rows, outputs.accumulate);
        if (rows > V::lanes)
            emit<V>(output + V::lanes, sums[token][1], rows - V::lanes, outputs.accumulate);
    }
}

/// A load that the compiler keeps in its place among others like it.
template <typename T>
PARLOR_INLINE T loadInOrder(const void* from) {
    struct [[gnu::packed, gnu::may_alias]] Unaligned {
        T value;
    };
    return static_cast<const volatile Unaligned*>(from)->value;
}

/// Asks for bytes that will be read soon, which may lie past the end of an allocation. They go to L2: requests for L1
/// take up its few slots for misses, and halve the speed.
template <std::size_t Bytes>
PARLOR_INLINE void prefetch(const std::byte* start) {
    PARLOR_UNROLL
    for (std::size_t offset = 0; offset < Bytes; offset += cacheLine)
        __builtin_prefetch(start + offset, 0, 2);
}

/// Asks for the outputs of a tile that is two vectors wide, so that writing them will not wait for memory.
template <typename V, std::size_t Tokens>
PARLOR_INLINE void prefetchTile(Outputs outputs, std::size_t firstToken) {
    PARLOR_UNROLL
    for (std::size_t token = firstToken; token < firstToken + Tokens; ++token)
        prefetch<2 * sizeof(typename V::Floats)>(reinterpret_cast<std::byte*>(outputs.data + token * outputs.stride));
}

/// Calls `body.operator()<N>()` with `count`, from 1 to Most, as the constant N.
template <std::size_t Most>
PARLOR_INLINE void withConstant(std::size_t count, const auto& body) {
    if constexpr (Most > 1) {
        if (count < Most) {
            withConstant<Most - 1>(count, body);
            return;
        }
    }
    body.template operator()<Most>();
}

} // namespace parlor::simd
