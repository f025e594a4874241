#include "engine/model/loading/foreign/parts.h"
#include "engine/quant/blocks.h"

namespace parlor::foreign {

Stored adoptMxfp4(TensorReader& tensors, const StoredTensor& codes, const StoredTensor& scales, std::size_t columns,
                  RowChoice choice) {
    constexpr std::size_t size = BlockMXFP4::size;
    const std::size_t blocks = columns / size;

    // Here a byte holds two neighbouring codes; in GGUF's block they are sixteen apart.
    const auto blockAt = [=, &codes, &scales](std::size_t row, std::size_t number) {
        const std::size_t index = (choice.first + row * choice.step) * blocks + number;
        const auto* pairs = reinterpret_cast<const std::uint8_t*>(codes.bytes.data()) + index * 16;
        BlockMXFP4 block{.exponent = elementAt<std::uint8_t>(scales, index), .low = {}};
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
    return tensors.adopt({decode, gather, release, "MXFP4", double{sizeof(BlockMXFP4)} / size},
                         {WeightType::MXFP4, choice.count, columns}, codes.file);
}

} // namespace parlor::foreign
