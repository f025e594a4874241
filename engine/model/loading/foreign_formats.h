#pragma once

#include "engine/model/loading/tensor_reader.h"

/// Matrices that a file does not keep as rows of blocks.
namespace parlor {

/// How the checkpoint says that it is quantised. Throws an Error that names a quantisation which none of these read.
Metadata readQuantization(const Checkpoint& checkpoint);

struct StackShape {
    std::size_t stack;
    std::size_t rows;
    std::size_t columns;
};

/// Reads a matrix that is spread over several tensors (8-bit floats with scales, GPTQ, or MLX's affine codes) or has
/// blocks of another layout (Ollama's first MXFP4). Empty if it is an ordinary tensor.
std::optional<TensorReader::Stored> readSpreadMatrix(TensorReader& tensors, const std::string& name, StackShape shape);

/// Every `step`th row, from `first`.
struct RowChoice {
    std::size_t first;
    std::size_t step;
    std::size_t count;
};

/// Rows of `name`_blocks with `name`_scales, as transformers stores MXFP4.
TensorReader::Stored readMxfp4Rows(TensorReader& tensors, const std::string& name, StackShape shape, RowChoice rows);

/// Some rows of a matrix, with their biases.
TensorReader::Stored chooseRows(TensorReader& tensors, const TensorReader::Stored& source, RowChoice rows);

/// Columns of a matrix, as the rows of another.
TensorReader::Stored transpose(TensorReader& tensors, const TensorReader::Stored& source, RowChoice columns);

} // namespace parlor
