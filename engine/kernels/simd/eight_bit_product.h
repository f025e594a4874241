#pragma once

#include "engine/kernels/simd/float_product.h"
#include "engine/kernels/simd/short_product.h"

/// Products with 8-bit float weights. No integer holds them exactly, so a few rows at a time become floats, straight
/// from the mapped file.
namespace parlor::simd {

/// `first` and `count` are multiples of 32. `scales` has room for one for every 32 columns.
template <typename V>
void decodeEightBitRow(const Matrix& weights, std::size_t row, std::size_t first, std::size_t count, std::size_t ahead,
                       float* scales, float* values) {
    const EightBitRow stored = eightBitRowOf(weights, row, {first, first + count}, scales);
    // E5M2 is the upper byte of a half. E4M3 is a half too, one place lower and 2^8 smaller.
    const int shift = stored.isE4M3 ? 7 : 8;
    const std::uint16_t mask = stored.isE4M3 ? 0xBFFF : 0xFFFF;
    std::size_t column = first;
    for (std::size_t end = first - first % stored.blockColumns; column < first + count; ++scales) {
        const float scale = *scales * (stored.isE4M3 ? 256.0F : 1.0F);
        for (end = smaller(end + stored.blockColumns, first + count); column < end; column += 32) {
            prefetch<cacheLine>(stored.numbers + column + ahead);
            PARLOR_UNROLL
            for (std::size_t i = column; i < column + 32; i += V::lanes)
                store(values + i - first, V::loadBytesAsHalves(stored.numbers + i, shift, mask) * scale);
        }
    }
}

/// For decoding and other short batches.
template <typename V>
void multiplyEightBitFloats(const Matrix& weights, const Inputs& inputs, const Outputs& outputs, std::byte* scratch) {
    const std::size_t rowsAtOnce = inputs.tokens == 1 ? 1 : 4;
    auto* floats = reinterpret_cast<float*>(scratch);
    float* scales = floats + rowsAtOnce * weights.columns;
    for (std::size_t top = 0; top < weights.rows; top += rowsAtOnce) {
        Matrix decoded = weights;
        decoded.data = scratch;
        decoded.rows = smaller(rowsAtOnce, weights.rows - top);
        decoded.prefetchBytes = 0;
        for (std::size_t row = 0; row < decoded.rows; ++row)
            decodeEightBitRow<V>(weights, top + row, 0, weights.columns, weights.prefetchBytes, scales,
                                 floats + row * weights.columns);
        multiplyFloats<V, WeightType::F32>(decoded, inputs, {outputs.data + top, outputs.stride, outputs.accumulate},
                                           nullptr);
    }
}

/// For prompts.
template <typename V>
void multiplyEightBitFloatsInShorts(const Matrix& weights, const Inputs& inputs, const Outputs& outputs,
                                    std::byte* scratch) {
    multiplyInShorts<V>(
        weights, inputs, outputs, scratch, [&](auto& strip, std::size_t top, std::size_t first, std::byte* room) {
            float scales[deepestPiece / 32];
            const std::size_t rows = smaller(stripWidth<V>, weights.rows - top);
            for (std::size_t row = 0; row < rows; ++row)
                decodeEightBitRow<V>(weights, top + row, first, strip.depth, stripWidth<V> * weights.columns, scales,
                                     reinterpret_cast<float*>(room) + row * strip.depth);
            strip.template takeTransposed<WeightType::F32>(room, strip.depth * sizeof(float), rows);
        });
}

} // namespace parlor::simd
