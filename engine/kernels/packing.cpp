#include "engine/kernels/packing.h"

#include "engine/base/arithmetic.h"
#include "engine/kernels/foreign_matrix.h"

#include <array>
#include <cstring>

namespace parlor {
namespace {

constexpr std::size_t word = 4;
constexpr std::size_t largestBlock = 256;

/// Calls `move(offset, size)` for each field of a block that is interleaved as one.
template <typename Move>
void forEachField(const WeightTraits& type, Move move) {
    // What does not fill a word is the scale: first in the small blocks, and last in the large ones.
    const std::size_t scaleBytes = type.blockBytes % word;
    const std::size_t wordBytes = type.blockBytes - scaleBytes;
    const bool scaleLeads = type.blockSize < 256;
    for (std::size_t offset = 0; offset < wordBytes; offset += word)
        move(offset + (scaleLeads ? scaleBytes : 0), std::integral_constant<std::size_t, word>());
    if (scaleBytes == 2)
        move(scaleLeads ? 0 : wordBytes, std::integral_constant<std::size_t, 2>());
    if (scaleBytes == 1)
        move(0, std::integral_constant<std::size_t, 1>());
}

} // namespace

Matrix sliceRows(const Matrix& matrix, std::size_t first, std::size_t count) {
    Matrix slice = matrix;
    slice.rows = count;
    if (matrix.foreign != nullptr)
        slice.foreignRow += first;
    else
        slice.data += first * rowBytes(matrix.type, matrix.columns);
    return slice;
}

std::size_t storedBytes(const Matrix& matrix) {
    if (matrix.foreign != nullptr)
        return static_cast<std::size_t>(matrix.foreign->bytesPerWeight *
                                        static_cast<double>(matrix.rows * matrix.columns));
    return matrix.rows * rowBytes(matrix.type, matrix.columns);
}

void decodeRow(const Matrix& matrix, std::size_t row, std::size_t first, std::size_t count, float* values) {
    if (matrix.foreign != nullptr) {
        matrix.foreign->decode({matrix.foreignRow + row, matrix.foreignRow + row + 1}, {first, first + count}, values);
        return;
    }
    const WeightTraits& type = traits(matrix.type);
    const std::size_t panelRows = matrix.panelRows;
    if (panelRows == 0) {
        type.decode(sliceRows(matrix, row, 1).data + rowBytes(matrix.type, first), count, values);
        return;
    }
    const std::size_t lane = row % panelRows;
    const std::byte* packed = sliceRows(matrix, row - lane, panelRows).data + rowBytes(matrix.type, first) * panelRows;
    for (std::size_t done = 0; done < count; done += type.blockSize, packed += type.blockBytes * panelRows) {
        std::array<std::byte, largestBlock> block;
        forEachField(type, [&](std::size_t offset, auto size) {
            std::memcpy(block.data() + offset, packed + offset * panelRows + lane * size, size);
        });
        type.decode(block.data(), type.blockSize, values + done);
    }
}

std::size_t packedBytes(const Matrix& matrix, std::size_t panelRows) {
    return roundUp(matrix.rows, panelRows) * rowBytes(matrix.type, matrix.columns);
}

Matrix pack(const Matrix& matrix, std::size_t panelRows, std::byte* packed) {
    const WeightTraits& type = traits(matrix.type);
    const std::size_t stride = rowBytes(matrix.type, matrix.columns);
    for (std::size_t first = 0; first < matrix.rows; first += panelRows) {
        const std::size_t lanes = std::min(panelRows, matrix.rows - first);
        if (lanes < panelRows)
            std::memset(packed + first * stride, 0, panelRows * stride);
        for (std::size_t block = 0; block < stride; block += type.blockBytes) {
            const std::byte* from = matrix.data + first * stride + block;
            std::byte* to = packed + first * stride + block * panelRows;
            forEachField(type, [=](std::size_t offset, auto size) {
#pragma GCC unroll 8
                for (std::size_t lane = 0; lane < lanes; ++lane)
                    std::memcpy(to + offset * panelRows + lane * size, from + lane * stride + offset, size);
            });
        }
    }
    Matrix result = matrix;
    result.data = packed;
    result.panelRows = panelRows;
    return result;
}

} // namespace parlor
