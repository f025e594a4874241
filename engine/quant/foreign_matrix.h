#pragma once

#include "engine/quant/matrix.h"

#include <functional>
#include <string>
#include <vector>

namespace parlor {

/// Weights that their file does not keep as rows of blocks: they are transposed, or have their scales in other tensors.
/// They can run where they are, on OpenBLAS.
struct ForeignMatrix {
    /// Writes a part of the matrix, row after row. Several rows at once are much quicker where the file is transposed.
    using Decode = std::function<void(Interval rows, Interval columns, float* values)>;
    Decode decode;

    /// Writes rows as blocks of the matrix's type, for the tuned kernels. Null where no type holds them exactly.
    std::function<void(std::size_t firstRow, std::size_t rows, std::byte* blocks)> gather = nullptr;

    /// Lets go of the mapped pages that the other two have read.
    std::function<void()> release = nullptr;

    std::string typeName;
    double bytesPerWeight = 0;

    /// If there are any, `gather` writes the columns in this order.
    std::vector<std::uint32_t> columnOrder = {};
    /// Set for 8-bit floats that the tuned kernels can read where they are. See eightBitRowOf().
    std::function<EightBitRow(std::size_t row, Interval columns, float* scales)> eightBitRow = nullptr;
};

} // namespace parlor
