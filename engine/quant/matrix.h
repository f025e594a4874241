#pragma once

#include "engine/base/interval.h"
#include "engine/quant/weight_type.h"

#include <cstdint>

namespace parlor {

struct ForeignMatrix;

/// A view of weights: a product makes one output from each row.
struct Matrix {
    static constexpr std::size_t farAhead = 8192;

    WeightType type = WeightType::F32;
    std::size_t rows = 0;
    std::size_t columns = 0;
    const std::byte* data = nullptr;
    bool packed = false;                    ///< By the kernels that will read it; otherwise it is as the file has it.
    const ForeignMatrix* foreign = nullptr; ///< If set, the rows come from here and not from `data`.
    std::size_t foreignRow = 0;             ///< The first of them.
    std::size_t prefetchBytes = farAhead;   ///< How far ahead a product prefetches.
    /// If set, the columns have been reordered, and this has the input that each one reads.
    const std::uint32_t* columnOrder = nullptr;
    float factor = 1;          ///< On every weight. Like that order, it is the device's to apply and not a kernel's.
    bool mayBeRounded = false; ///< F16 and F32 weights may be multiplied in 16-bit integers, as BF16 ones are.
};

/// `first` must start a panel if the matrix is packed.
Matrix sliceRows(const Matrix& matrix, std::size_t first, std::size_t count);

/// What the matrix takes in its file or, if it is to be gathered, as blocks.
std::size_t storedBytes(const Matrix& matrix);

/// Decodes `count` weights of one row of a matrix that is not packed. Both `first` and `count` are whole blocks.
void decodeRow(const Matrix& matrix, std::size_t row, std::size_t first, std::size_t count, float* values);

/// A row of 8-bit floats in its file.
struct EightBitRow {
    const std::byte* numbers;
    bool isE4M3;              ///< Or else E5M2.
    std::size_t blockColumns; ///< That share a scale: a multiple of 32.
};

/// These two are for a foreign matrix. The second also writes the scales of the blocks that `columns` touch.
bool hasEightBitRows(const Matrix& matrix);
EightBitRow eightBitRowOf(const Matrix& matrix, std::size_t row, Interval columns, float* scales);

} // namespace parlor
