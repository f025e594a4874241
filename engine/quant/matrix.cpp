#include "engine/quant/matrix.h"

#include "engine/quant/foreign_matrix.h"

namespace parlor {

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
    if (matrix.foreign != nullptr && !matrix.foreign->gather)
        return static_cast<std::size_t>(matrix.foreign->bytesPerWeight *
                                        static_cast<double>(matrix.rows * matrix.columns));
    return matrix.rows * rowBytes(matrix.type, matrix.columns);
}

void decodeRow(const Matrix& matrix, std::size_t row, std::size_t first, std::size_t count, float* values) {
    if (matrix.foreign != nullptr)
        matrix.foreign->decode({matrix.foreignRow + row, matrix.foreignRow + row + 1}, {first, first + count}, values);
    else
        traits(matrix.type).decode(sliceRows(matrix, row, 1).data + rowBytes(matrix.type, first), count, values);
}

bool hasEightBitRows(const Matrix& matrix) {
    return matrix.foreign->eightBitRow != nullptr;
}

EightBitRow eightBitRowOf(const Matrix& matrix, std::size_t row, Interval columns, float* scales) {
    return matrix.foreign->eightBitRow(matrix.foreignRow + row, columns, scales);
}

} // namespace parlor
