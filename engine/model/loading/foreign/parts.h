#pragma once

#include "engine/model/loading/foreign_formats.h"
#include "engine/quant/half.h"

#include <algorithm>
#include <cstring>

/// The reader of each format, and what they share.
namespace parlor::foreign {

using Stored = TensorReader::Stored;

Stored readEightBitFloats(TensorReader& tensors, const std::string& name, StackShape shape);
Stored readGptq(TensorReader& tensors, const std::string& name, StackShape shape);
Stored readMlx(TensorReader& tensors, const std::string& name, StackShape shape);
Stored adoptMxfp4(TensorReader& tensors, const StoredTensor& codes, const StoredTensor& scales, std::size_t columns,
                  RowChoice choice);
Stored readPairedMxfp4(TensorReader& tensors, const std::string& name, StackShape shape);

Stored readScaled(TensorReader& tensors, const std::string& name, StackShape shape);

/// A matrix that lies in the tensors `parts`, which give it its size and its `release`. `type` is what it gathers into.
Stored adopt(TensorReader& tensors, const std::vector<const StoredTensor*>& parts, StackShape shape,
             ForeignMatrix foreign, WeightType type = WeightType::F32);

[[noreturn]] void refuseLayout(const TensorReader& tensors, const std::string& name, std::string_view what);

/// Counting from the innermost, which is 0. A dimension that the tensor lacks is 1.
inline std::size_t extentOf(const StoredTensor& tensor, std::size_t dimension) {
    return dimension < tensor.shape.size() ? tensor.shape[tensor.shape.size() - 1 - dimension] : 1;
}

/// A tensor may start at any byte.
template <typename T>
T elementAt(const StoredTensor& tensor, std::size_t index) {
    T element{};
    std::memcpy(&element, tensor.bytes.data() + index * sizeof element, sizeof element);
    return element;
}

/// From a tensor of any of safetensors' float types.
inline float numberAt(const StoredTensor& tensor, std::size_t index) {
    if (tensor.type == WeightType::BF16)
        return toFloat(elementAt<BFloat16>(tensor, index));
    return tensor.type == WeightType::F16 ? toFloat(elementAt<Half>(tensor, index)) : elementAt<float>(tensor, index);
}

/// Calls `visit(group, part)` for each part of `whole` that lies in one group.
template <typename Visit>
void forEachGroup(Interval whole, std::size_t groupSize, Visit visit) {
    for (std::size_t begin = whole.begin, group = begin / groupSize; begin < whole.end; begin = ++group * groupSize)
        visit(group, Interval{begin, std::min(whole.end, (group + 1) * groupSize)});
}

/// value = scale × code + bias.
struct Affine {
    float scale;
    float bias;

    float operator()(int code) const { return scale * static_cast<float>(code) + bias; }
};

/// The smallest of the affine types (blocks.h) that holds such weights exactly; F32 if none does. `numbers` is the type
/// of both the scales and the biases.
WeightType affineTypeFor(std::size_t bits, std::size_t groupSize, std::size_t columns, WeightType numbers);

/// Starts a block of that type, and returns where its codes go.
std::byte* writeAffine(WeightType type, Affine affine, std::byte* block);

/// Decodes some of a row's 4-bit codes, of which each byte has the earlier in its lower half.
inline void decodeNibbles(const std::uint8_t* __restrict bytes, Interval columns, Affine affine,
                          float* __restrict values) {
    if (columns.begin % 2 != 0)
        *values++ = affine(bytes[columns.begin++ / 2] >> 4);
    bytes += columns.begin / 2;
    const std::size_t pairs = columns.size() / 2;
    for (std::size_t i = 0; i < pairs; ++i) {
        values[2 * i] = affine(bytes[i] & 15);
        values[2 * i + 1] = affine(bytes[i] >> 4);
    }
    if (columns.end % 2 != 0)
        values[2 * pairs] = affine(bytes[pairs] & 15);
}

} // namespace parlor::foreign
