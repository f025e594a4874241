#include "engine/base/arithmetic.h"
#include "engine/model/loading/foreign/parts.h"

#include <array>
#include <limits>

namespace parlor::foreign {
namespace {

using Table = std::array<float, 256>;

Table valuesOfBytes(bool isE4M3) {
    Table values{};
    for (int bits = 0; bits < 256; ++bits) {
        // E5M2 is the upper byte of a half. E4M3 is a half too, one place lower and 2^8 smaller, with no infinity.
        const int half = isE4M3 ? (bits & 0x80) << 8 | (bits & 0x7F) << 7 : bits << 8;
        values[bits] = toFloat(Half{static_cast<std::uint16_t>(half)}) * (isE4M3 ? 256.0F : 1.0F);
        if (isE4M3 && (bits & 0x7F) == 0x7F)
            values[bits] = std::numeric_limits<float>::quiet_NaN();
    }
    return values;
}

/// The rows and columns that share a scale.
struct Block {
    std::size_t rows;
    std::size_t columns;
};

/// The scales' shape cannot tell this, because the last blocks may overhang the matrix.
Block configuredBlock(const TensorReader& tensors, const std::string& name) {
    using Sizes = std::vector<std::int64_t>;
    const Metadata& config = tensors.quantization();
    auto found = config.find<Sizes>("weight_block_size");
    for (const Metadata schemes = config.child("config_groups"); const std::string& scheme : schemes.keys()) {
        const Metadata weights = schemes.child(scheme).child("weights");
        auto own = weights.find<Sizes>("block_structure");
        if (const auto group = weights.get<std::int64_t>("group_size", -1); group > 0)
            own = {1, group};
        if (own && found && own != found)
            refuseLayout(tensors, name, "as FP8 with blocks of several sizes");
        if (own)
            found = own;
    }
    const Sizes sizes = found.value_or(Sizes{128, 128});
    if (sizes.size() != 2 || sizes[0] < 1 || sizes[1] < 1)
        refuseLayout(tensors, name, "as FP8 with an impossible block size");
    return {static_cast<std::size_t>(sizes[0]), static_cast<std::size_t>(sizes[1])};
}

Block blockOf(const TensorReader& tensors, const std::string& name, const StoredTensor& scales, StackShape shape) {
    std::size_t count = 1;
    for (const std::size_t extent : scales.shape)
        count *= extent;
    if (count == shape.stack)
        return {shape.rows, shape.columns};
    if (count == shape.stack * shape.rows && (scales.shape.size() == 1 || extentOf(scales, 0) == 1))
        return {1, shape.columns};
    return configuredBlock(tensors, name);
}

} // namespace

/// weight = number × scale, with a scale for the whole matrix, for each row, or for each block of rows and columns.
Stored readEightBitFloats(TensorReader& tensors, const std::string& name, StackShape shape) {
    static const Table e4m3 = valuesOfBytes(true);
    static const Table e5m2 = valuesOfBytes(false);
    const std::string typeName = tensors.peek({name}).typeName;
    const Table& table = typeName == "F8_E4M3" ? e4m3 : e5m2;
    const StoredTensor& numbers = tensors.raw({name}, typeName, 1, {shape.stack, shape.rows, shape.columns});

    // Despite their names, all of these multiply.
    const std::array spellings{name + ".scale", name + ".weight_scale_inv", name + ".weight_scale",
                               name + "_scale_inv"};
    const TensorReader::Names names{spellings[0], spellings[1], spellings[2], spellings[3]};
    // GGUF leaves out a scale of 1.
    const bool isScaled = tensors.isGguf() ? tensors.hasUnread(names) : tensors.has(names);
    if (!isScaled && !tensors.isGguf())
        refuseLayout(tensors, name, "as " + typeName + " without scales");

    const Block block =
        isScaled ? blockOf(tensors, name, tensors.peek(names), shape) : Block{shape.rows, shape.columns};
    const std::size_t down = divideUp(shape.rows, block.rows);
    const std::size_t across = divideUp(shape.columns, block.columns);
    const StoredTensor* scales = isScaled ? &tensors.numbers(names, {shape.stack, down, across}) : nullptr;
    const auto firstScaleOf = [=](std::size_t row) {
        return (row / shape.rows * down + row % shape.rows / block.rows) * across;
    };
    const auto scaleAt = [scales](std::size_t index) { return scales != nullptr ? numberAt(*scales, index) : 1; };

    ForeignMatrix foreign{.decode = nullptr, .typeName = typeName};
    foreign.decode = [=, &numbers, &table](Interval rows, Interval columns, float* values) {
        for (std::size_t row = rows.begin; row < rows.end; ++row) {
            const std::size_t firstScale = firstScaleOf(row);
            const auto* bytes = reinterpret_cast<const std::uint8_t*>(numbers.bytes.data()) + row * shape.columns;
            forEachGroup(columns, block.columns, [&](std::size_t group, Interval part) {
                const float scale = scaleAt(firstScale + group);
#pragma GCC unroll 8
                for (std::size_t column = part.begin; column < part.end; ++column)
                    *values++ = table[bytes[column]] * scale;
            });
        }
    };
    const std::size_t blockColumns = std::min(block.columns, shape.columns);
    if (shape.columns % 32 == 0 && blockColumns % 32 == 0)
        foreign.eightBitRow = [=, &numbers, isE4M3 = &table == &e4m3](std::size_t row, Interval columns, float* to) {
            const std::size_t firstScale = firstScaleOf(row);
            forEachGroup(columns, blockColumns,
                         [&](std::size_t group, Interval) { *to++ = scaleAt(firstScale + group); });
            return EightBitRow{numbers.bytes.data() + row * shape.columns, isE4M3, blockColumns};
        };
    return adopt(tensors, isScaled ? std::vector{&numbers, scales} : std::vector{&numbers}, shape, std::move(foreign));
}

} // namespace parlor::foreign
