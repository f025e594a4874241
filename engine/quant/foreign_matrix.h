#pragma once

#include "engine/quant/matrix.h"

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace parlor {

/// Weights that their file does not keep as rows of blocks: they are transposed, or have their scales in other tensors.
/// They can run where they are, on OpenBLAS.
struct ForeignMatrix {
    /// Writes a part of the matrix, row after row. Several rows at once are much quicker where the file is transposed.
    using Decode = std::function<void(Interval rows, Interval columns, float* values)>;
    using Gather = std::function<void(std::size_t firstRow, std::size_t rows, std::byte* blocks)>;
    Decode decode;

    /// Writes rows as blocks of the matrix's type, for the tuned kernels. Null where no type holds them exactly.
    Gather gather = nullptr;

    /// Lets go of the mapped pages that the other two have read.
    std::function<void()> release = nullptr;

    std::string typeName;
    double bytesPerWeight = 0;
    std::vector<std::span<const std::byte>> parts = {}; ///< What `decode` reads of the files.

    /// If there are any, `gather` writes the columns in this order.
    std::vector<std::uint32_t> columnOrder = {};
    /// If set, `gather` leaves out this factor, which is the same for all the rows of one matrix of a stack.
    std::function<float(std::size_t row)> factorOf = nullptr;
    /// Set for 8-bit floats that the tuned kernels can read where they are. See eightBitRowOf().
    std::function<EightBitRow(std::size_t row, Interval columns, float* scales)> eightBitRow = nullptr;
};

} // namespace parlor
