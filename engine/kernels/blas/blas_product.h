#pragma once

#include "engine/kernels/kernels.h"

namespace parlor {

using RowDecoder = void (*)(const Matrix& matrix, std::size_t row, std::size_t first, std::size_t count, float* values);

/// Decodes a panel of weights at a time, and hands it to OpenBLAS. A tuned table passes a faster decoder.
void multiplyOnBlas(const Matrix& weights, const Inputs& inputs, const Outputs& outputs, std::byte* scratch,
                    RowDecoder decode);

} // namespace parlor
