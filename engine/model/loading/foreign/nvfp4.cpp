#include "engine/model/loading/foreign/parts.h"
#include "engine/quant/blocks.h"

namespace parlor::foreign {

/// weight = what its block says × its matrix's scale.
Stored readScaledNvfp4(TensorReader& tensors, const std::string& name, StackShape shape) {
    const StoredTensor& blocks = tensors.weights({name}, {shape.stack, shape.rows, shape.columns});
    const StoredTensor& scales = tensors.numbers({name + ".scale"}, {shape.stack});
    const auto decode = [=, &blocks, &scales](Interval rows, Interval columns, float* values) {
        for (std::size_t row = rows.begin; row < rows.end; ++row) {
            const float scale = numberAt(scales, row / shape.rows);
            forEachGroup(columns, BlockNVFP4::size, [&](std::size_t number, Interval part) {
                float whole[BlockNVFP4::size];
                const std::size_t first = row * shape.columns + number * BlockNVFP4::size;
                traits(WeightType::NVFP4)
                    .decode(&blocks.bytes[rowBytes(WeightType::NVFP4, first)], std::size(whole), whole);
                for (std::size_t column = part.begin; column < part.end; ++column)
                    *values++ = whole[column % BlockNVFP4::size] * scale;
            });
        }
    };
    const auto gather = [=, &blocks, &scales](std::size_t firstRow, std::size_t rows, std::byte* to) {
        const std::size_t inRow = shape.columns / BlockScaledNVFP4::size;
        for (std::size_t index = firstRow * inRow; index < (firstRow + rows) * inRow; ++index) {
            BlockScaledNVFP4 pair{numberAt(scales, index / inRow / shape.rows), {}, {}};
            for (std::size_t half = 0; half < 2; ++half) {
                const auto block = elementAt<BlockNVFP4>(blocks, 2 * index + half);
                std::ranges::copy(block.groupScales, pair.groupScales + half * sizeof block.groupScales);
                std::ranges::copy(block.low, pair.low + half * sizeof block.low);
            }
            std::memcpy(to + (index - firstRow * inRow) * sizeof pair, &pair, sizeof pair);
        }
    };
    return adopt(tensors, {&blocks, &scales}, shape, {.decode = decode, .gather = gather, .typeName = "NVFP4"},
                 shape.columns % BlockScaledNVFP4::size == 0 ? WeightType::ScaledNVFP4 : WeightType::F32);
}

} // namespace parlor::foreign
