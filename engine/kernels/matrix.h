#pragma once

#include "engine/quant/weight_type.h"

namespace parlor {

struct ForeignMatrix;

/// A view of weights: a product makes one output from each row.
struct Matrix {
    WeightType type = WeightType::F32;
    std::size_t rows = 0;
    std::size_t columns = 0;
    const std::byte* data = nullptr;
    std::size_t panelRows = 0; ///< Rows interleaved into each panel (packing.h); 0 if they are as the file has them.
    const ForeignMatrix* foreign = nullptr; ///< If set, the rows come from here and not from `data`.
    std::size_t foreignRow = 0;             ///< The first of them.
};

/// `first` must start a panel if the matrix is packed.
Matrix sliceRows(const Matrix& matrix, std::size_t first, std::size_t count);

/// What the matrix takes in its file.
std::size_t storedBytes(const Matrix& matrix);

/// Decodes `count` weights of one row, packed or not. Both `first` and `count` are whole blocks.
void decodeRow(const Matrix& matrix, std::size_t row, std::size_t first, std::size_t count, float* values);

} // namespace parlor
