#include "engine/base/arithmetic.h"
#include "engine/model/loading/foreign/parts.h"
#include "engine/quant/blocks.h"

#include <fmt/core.h>

namespace parlor::foreign {
namespace {

void decodeBytes(const std::uint8_t* __restrict bytes, Interval columns, Affine affine, float* __restrict values) {
    for (std::size_t i = 0; i < columns.size(); ++i)
        values[i] = affine(bytes[columns.begin + i]);
}

} // namespace

/// weight = scale × code + bias. The shapes tell the bits and the group's size, which differ within a model.
Stored readMlx(TensorReader& tensors, const std::string& name, StackShape shape) {
    const std::size_t bits = 32 * extentOf(tensors.peek({name}), 0) / shape.columns;
    const std::size_t groups = extentOf(tensors.peek({name + ".scales"}), 0);
    if (bits != 4 && bits != 8)
        refuseLayout(tensors, name, fmt::format("as MLX with {} bits", bits));
    if (groups == 0 || shape.columns % groups != 0)
        refuseLayout(tensors, name, "as MLX in rows that are not whole groups");
    const std::size_t groupSize = shape.columns / groups;
    const std::size_t words = divideUp(shape.columns * bits, 32);
    const StoredTensor& codes = tensors.raw({name}, "U32", 4, {shape.stack, shape.rows, words});
    const TensorReader::Shape groupShape{shape.stack, shape.rows, groups};

    if (!tensors.has({name + ".biases"})) {
        if (bits != 4 || groupSize != BlockMXFP4::size)
            refuseLayout(tensors, name, bits == 4 ? "in MLX's nvfp4 mode" : "in MLX's mxfp8 mode");
        return adoptMxfp4(tensors, codes, tensors.raw({name + ".scales"}, "U8", 1, groupShape), shape.columns,
                          {0, 1, shape.stack * shape.rows});
    }
    const StoredTensor& scales = tensors.numbers({name + ".scales"}, groupShape);
    const StoredTensor& biases = tensors.numbers({name + ".biases"}, groupShape);

    const auto decode = [=, &codes, &scales, &biases](Interval rows, Interval columns, float* values) {
        for (std::size_t row = rows.begin; row < rows.end; ++row) {
            const auto* bytes = reinterpret_cast<const std::uint8_t*>(codes.bytes.data()) + row * words * 4;
            forEachGroup(columns, groupSize, [&](std::size_t group, Interval part) {
                const Affine affine{numberAt(scales, row * groups + group), numberAt(biases, row * groups + group)};
                if (bits == 4)
                    decodeNibbles(bytes, part, affine, values);
                else
                    decodeBytes(bytes, part, affine, values);
                values += part.size();
            });
        }
    };
    const WeightType numbers = scales.type == biases.type ? scales.type.value_or(WeightType::F32) : WeightType::F32;
    const WeightType type = affineTypeFor(bits, groupSize, shape.columns, numbers);
    const auto gather = [=, &codes, &scales, &biases](std::size_t firstRow, std::size_t rows, std::byte* to) {
        const std::size_t size = traits(type).blockSize;
        for (std::size_t first = firstRow * shape.columns; first < (firstRow + rows) * shape.columns; first += size) {
            to = writeAffine(type, {numberAt(scales, first / groupSize), numberAt(biases, first / groupSize)}, to);
            to = std::copy_n(codes.bytes.data() + first * bits / 8, size * bits / 8, to);
        }
    };
    return adopt(tensors, {&codes, &scales, &biases}, shape,
                 {.decode = decode,
                  .gather = isQuantized(type) ? ForeignMatrix::Gather(gather) : nullptr,
                  .typeName = fmt::format("MLX {}-bit", bits)},
                 type);
}

} // namespace parlor::foreign
