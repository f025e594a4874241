#include "engine/model/loading/foreign/parts.h"
#include "engine/quant/blocks.h"

namespace parlor::foreign {

Stored adoptMxfp4(TensorReader& tensors, const StoredTensor& codes, const StoredTensor& scales, std::size_t columns,
                  RowChoice choice) {
    constexpr std::size_t codeBytes = BlockMXFP4::size / 2;
    // Where the two are one tensor, each block's scale comes before its codes.
    const std::size_t between = &codes == &scales ? 1 : 0;
    constexpr std::size_t size = BlockMXFP4::size;
    const std::size_t blocks = columns / size;

    // Here a byte holds two neighbouring codes; in GGUF's block they are sixteen apart.
    const auto blockAt = [=, &codes, &scales](std::size_t row, std::size_t number) {
        const std::size_t index = (choice.first + row * choice.step) * blocks + number;
        const auto* pairs =
            reinterpret_cast<const std::uint8_t*>(codes.bytes.data()) + index * (codeBytes + between) + between;
        BlockMXFP4 block{.exponent = elementAt<std::uint8_t>(scales, index * (1 + between * codeBytes)), .low = {}};
        for (std::size_t i = 0; i < 8; ++i) {
            block.low[2 * i] = (pairs[i] & 15) | pairs[i + 8] << 4;
            block.low[2 * i + 1] = pairs[i] >> 4 | (pairs[i + 8] & 0xF0);
        }
        return block;
    };
    const auto decode = [=](Interval rows, Interval part, float* values) {
        for (std::size_t row = rows.begin; row < rows.end; ++row) {
            for (std::size_t column = part.begin; column < part.end; column += size, values += size) {
                const BlockMXFP4 block = blockAt(row, column / size);
                traits(WeightType::MXFP4).decode(reinterpret_cast<const std::byte*>(&block), size, values);
            }
        }
    };
    const auto gather = [=](std::size_t firstRow, std::size_t count, std::byte* to) {
        for (std::size_t i = 0; i < count * blocks; ++i)
            reinterpret_cast<BlockMXFP4*>(to)[i] = blockAt(firstRow + i / blocks, i % blocks);
    };
    const auto release = [&codes, &scales] {
        codes.file->release(codes.bytes);
        scales.file->release(scales.bytes);
    };
    return tensors.adopt(
        {decode, gather, release, "MXFP4", double{sizeof(BlockMXFP4)} / size, {codes.bytes, scales.bytes}},
        {WeightType::MXFP4, choice.count, columns}, codes.file);
}

Stored readPairedMxfp4(TensorReader& tensors, const std::string& name, StackShape shape) {
    const StoredTensor& blocks = tensors.raw({name}, {shape.stack, shape.rows, shape.columns});
    const std::size_t rows = shape.stack * shape.rows;
    if (shape.columns % BlockMXFP4::size != 0 ||
        blocks.bytes.size() != rows * rowBytes(WeightType::MXFP4, shape.columns))
        refuseLayout(tensors, name, "as MXFP4 in rows that are not whole blocks");
    return adoptMxfp4(tensors, blocks, blocks, shape.columns, {0, 1, rows});
}

} // namespace parlor::foreign
