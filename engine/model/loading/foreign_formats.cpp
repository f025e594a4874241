#include "engine/model/loading/foreign_formats.h"

#include "engine/base/fail.h"
#include "engine/quant/blocks.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace parlor {
namespace {

using Stored = TensorReader::Stored;
using Tensors = std::vector<const StoredTensor*>;

Metadata quantizationOf(const Checkpoint& checkpoint) {
    return checkpoint.config.child("quantization_config");
}

std::uint32_t wordAt(const StoredTensor& tensor, std::size_t index) {
    std::uint32_t word = 0;
    std::memcpy(&word, tensor.bytes.data() + index * sizeof word, sizeof word);
    return word;
}

float numberAt(const StoredTensor& tensor, std::size_t index) {
    const WeightTraits& type = traits(tensor.type.value_or(WeightType::F32));
    float number = 0;
    type.decode(tensor.bytes.data() + index * type.blockBytes, 1, &number);
    return number;
}

/// Calls `visit(group, begin, end)` for each run of columns that share a group.
template <typename Visit>
void forEachGroup(std::size_t first, std::size_t count, std::size_t groupSize, Visit visit) {
    for (std::size_t begin = first, end = 0; begin < first + count; begin = end) {
        end = std::min(first + count, (begin / groupSize + 1) * groupSize);
        visit(begin / groupSize, begin, end);
    }
}

Stored adopt(TensorReader& tensors, std::string typeName, const Tensors& parts, StackShape shape,
             decltype(ForeignMatrix::decode) decode) {
    double bytes = 0;
    for (const StoredTensor* part : parts)
        bytes += static_cast<double>(part->bytes.size());
    const auto release = [parts] {
        for (const StoredTensor* part : parts)
            part->file->release(part->bytes);
    };
    const Matrix matrix{WeightType::F32, shape.stack * shape.rows, shape.columns};
    return tensors.adopt({std::move(decode), nullptr, release, std::move(typeName),
                          bytes / static_cast<double>(matrix.rows * matrix.columns)},
                         matrix, parts.front()->file);
}

[[noreturn]] void refuseLayout(const TensorReader& tensors, const std::string& name, std::string_view what) {
    fail("{} stores {} {}, which Parlor cannot run. Download the model as GGUF, or as 4-bit or BF16 safetensors.",
         tensors.checkpoint().path.string(), name, what);
}

std::array<float, 256> eightBitFloats(bool isE4M3) {
    std::array<float, 256> values{};
    for (int bits = 0; bits < 256; ++bits) {
        // E5M2 is the upper byte of a half. E4M3 is a half too, one place lower and 2^8 smaller, with no infinity.
        const int half = isE4M3 ? (bits & 0x80) << 8 | (bits & 0x7F) << 7 : bits << 8;
        values[bits] = toFloat(Half{static_cast<std::uint16_t>(half)}) * (isE4M3 ? 256.0F : 1.0F);
        if (isE4M3 && (bits & 0x7F) == 0x7F)
            values[bits] = std::numeric_limits<float>::quiet_NaN();
    }
    return values;
}

/// weight = number × scale, with a scale for the whole matrix, for each row, or for each block of rows and columns.
Stored readEightBitFloats(TensorReader& tensors, const std::string& name, StackShape shape) {
    static const auto e4m3 = eightBitFloats(true);
    static const auto e5m2 = eightBitFloats(false);
    const std::string typeName = tensors.peek({name}).typeName;
    const StoredTensor& numbers = tensors.raw({name}, typeName, 1, {shape.stack, shape.rows, shape.columns});
    const std::array<std::string, 3> scaleNames{name + ".weight_scale_inv", name + ".weight_scale",
                                                name + "_scale_inv"};
    const TensorReader::Names names{scaleNames[0], scaleNames[1], scaleNames[2]};

    std::size_t scaleCount = 1;
    for (const std::size_t extent : tensors.peek(names).shape)
        scaleCount *= extent;
    const auto block =
        quantizationOf(tensors.checkpoint()).get<std::vector<std::int64_t>>("weight_block_size", {128, 128});
    if (block.size() != 2 || block[0] < 1 || block[1] < 1)
        refuseLayout(tensors, name, "with an impossible weight_block_size");
    std::size_t blockRows = block[0];
    std::size_t blockColumns = block[1];
    if (scaleCount != shape.stack * divideUp(shape.rows, blockRows) * divideUp(shape.columns, blockColumns)) {
        blockRows = scaleCount == shape.stack ? shape.rows : 1;
        blockColumns = shape.columns;
    }
    const std::size_t down = divideUp(shape.rows, blockRows);
    const std::size_t across = divideUp(shape.columns, blockColumns);
    const StoredTensor& scales = tensors.numbers(names, {shape.stack, down, across});

    const auto& table = typeName == "F8_E4M3" ? e4m3 : e5m2;
    return adopt(tensors, typeName, {&numbers, &scales}, shape,
                 [=, &numbers, &scales, &table](std::size_t row, std::size_t first, std::size_t count, float* values) {
                     const std::size_t scaleRow = row / shape.rows * down + row % shape.rows / blockRows;
                     const std::byte* bytes = numbers.bytes.data() + row * shape.columns;
                     forEachGroup(
                         first, count, blockColumns, [&](std::size_t group, std::size_t begin, std::size_t end) {
                             const float scale = numberAt(scales, scaleRow * across + group);
                             for (std::size_t column = begin; column < end; ++column)
                                 values[column - first] = table[std::to_integer<std::size_t>(bytes[column])] * scale;
                         });
                 });
}

/// weight = scale × (code − zero), transposed, with eight codes a word. g_idx gives each column's group.
Stored readGptq(TensorReader& tensors, const std::string& name, StackShape shape) {
    const Metadata config = quantizationOf(tensors.checkpoint());
    const std::size_t rows = shape.rows;
    const std::size_t columns = shape.columns;
    if (config.get<std::int64_t>("bits", 4) != 4 || shape.stack != 1 || rows % 8 != 0 || columns % 8 != 0)
        refuseLayout(tensors, name, fmt::format("as GPTQ with {} bits", config.get<std::int64_t>("bits", 4)));
    const auto wanted = config.get<std::int64_t>("group_size", -1);
    const std::size_t groupSize = wanted > 0 ? wanted : columns;
    const std::size_t groups = divideUp(columns, groupSize);
    const StoredTensor& codes = tensors.raw({name + ".qweight"}, "I32", 4, {columns / 8, rows});
    const StoredTensor& zeros = tensors.raw({name + ".qzeros"}, "I32", 4, {groups, rows / 8});
    const StoredTensor& scales = tensors.numbers({name + ".scales"}, {groups, rows});

    std::vector<std::uint32_t> groupOf(columns);
    const StoredTensor* order =
        tensors.has({name + ".g_idx"}) ? &tensors.raw({name + ".g_idx"}, "I32", 4, {columns}) : nullptr;
    for (std::size_t column = 0; column < columns; ++column)
        groupOf[column] = order != nullptr ? wordAt(*order, column) : column / groupSize;
    if (std::ranges::max(groupOf) >= groups)
        refuseLayout(tensors, name, "with a g_idx outside its groups");
    // The first version of the format takes 1 from each zero.
    const std::uint32_t zeroShift = config.get<std::string>("checkpoint_format", "gptq") == "gptq_v2" ? 0 : 1;

    return adopt(tensors, "GPTQ", {&codes, &zeros, &scales}, shape,
                 [=, &codes, &zeros, &scales](std::size_t row, std::size_t first, std::size_t count, float* values) {
                     std::size_t group = groups;
                     float scale = 0;
                     float zero = 0;
                     for (std::size_t column = first; column < first + count; ++column) {
                         if (groupOf[column] != group) {
                             group = groupOf[column];
                             scale = numberAt(scales, group * shape.rows + row);
                             const std::uint32_t word = wordAt(zeros, (group * shape.rows + row) / 8);
                             zero = static_cast<float>(((word >> (row % 8 * 4)) + zeroShift) & 15);
                         }
                         const std::uint32_t code =
                             (wordAt(codes, column / 8 * shape.rows + row) >> (column % 8 * 4)) & 15;
                         values[column - first] = scale * (static_cast<float>(code) - zero);
                     }
                 });
}

/// weight = scale × code + bias. The shapes tell the bits and the group's size, which differ within a model.
Stored readMlx(TensorReader& tensors, const std::string& name, StackShape shape) {
    const auto lastExtent = [&](const std::string& tensor) {
        const auto& extents = tensors.peek({tensor}).shape;
        return extents.empty() ? 0 : extents.back();
    };
    const std::size_t words = lastExtent(name);
    const std::size_t groups = lastExtent(name + ".scales");
    const std::size_t bits = 32 * words / shape.columns;
    if (!tensors.has({name + ".biases"}))
        refuseLayout(tensors, name, "in an MLX mode other than affine");
    if ((bits != 4 && bits != 8) || groups == 0 || shape.columns % groups != 0)
        refuseLayout(tensors, name, fmt::format("as MLX with {} bits", bits));
    const StoredTensor& codes =
        tensors.raw({name}, "U32", 4, {shape.stack, shape.rows, divideUp(shape.columns * bits, 32)});
    const StoredTensor& scales = tensors.numbers({name + ".scales"}, {shape.stack, shape.rows, groups});
    const StoredTensor& biases = tensors.numbers({name + ".biases"}, {shape.stack, shape.rows, groups});

    return adopt(tensors, fmt::format("MLX {}-bit", bits), {&codes, &scales, &biases}, shape,
                 [=, &codes, &scales, &biases](std::size_t row, std::size_t first, std::size_t count, float* values) {
                     const std::byte* bytes = codes.bytes.data() + row * words * 4;
                     forEachGroup(first, count, shape.columns / groups,
                                  [&](std::size_t group, std::size_t begin, std::size_t end) {
                                      const float scale = numberAt(scales, row * groups + group);
                                      const float bias = numberAt(biases, row * groups + group);
                                      for (std::size_t column = begin; column < end; ++column) {
                                          const int code =
                                              (std::to_integer<int>(bytes[column * bits / 8]) >> (column * bits % 8)) &
                                              ((1 << bits) - 1);
                                          values[column - first] = scale * static_cast<float>(code) + bias;
                                      }
                                  });
                 });
}

} // namespace

void refuseUnknownQuantization(const Checkpoint& checkpoint) {
    const Metadata config = quantizationOf(checkpoint);
    std::string method = config.get<std::string>("quant_method", "");
    // These two name a container, and say within it what it holds.
    if (method == "compressed-tensors")
        method += ", " + config.get<std::string>("format", "");
    if (const auto format = config.get<std::string>("checkpoint_format", "gptq"); method == "gptq" && format != "gptq")
        method = format;
    for (const std::string_view known : {"", "fp8", "fbgemm_fp8", "gptq", "gptq_v2", "mxfp4",
                                         "compressed-tensors, float-quantized", "compressed-tensors, naive-quantized"})
        if (method == known)
            return;
    fail("{} is quantised as \"{}\", which Parlor cannot run. Download the model as GGUF (Q4_K_M or Q8_0) or as BF16 "
         "safetensors instead.",
         checkpoint.path.string(), method);
}

std::optional<Stored> readSpreadMatrix(TensorReader& tensors, const std::string& name, StackShape shape) {
    if (!tensors.has({name}))
        return readGptq(tensors, name, shape);
    const std::string& typeName = tensors.peek({name}).typeName;
    if (typeName == "F8_E4M3" || typeName == "F8_E5M2")
        return readEightBitFloats(tensors, name, shape);
    if (typeName == "U32")
        return readMlx(tensors, name, shape);
    return std::nullopt;
}

Stored readMxfp4Rows(TensorReader& tensors, const std::string& name, StackShape shape, RowChoice rows) {
    const std::size_t blocks = shape.columns / BlockMXFP4::size;
    if (shape.columns % BlockMXFP4::size != 0)
        refuseLayout(tensors, name, "as MXFP4 in rows that are not whole blocks");
    const StoredTensor& codes = tensors.raw({name + "_blocks"}, "U8", 1, {shape.stack, shape.rows, blocks, 16});
    const StoredTensor& scales = tensors.raw({name + "_scales"}, "U8", 1, {shape.stack, shape.rows, blocks});

    // Here a byte holds two neighbouring codes; in GGUF's block they are sixteen apart.
    const auto blockAt = [=, &codes, &scales](std::size_t row, std::size_t number) {
        const std::size_t index = (rows.first + row * rows.step) * blocks + number;
        const auto* pairs = reinterpret_cast<const std::uint8_t*>(codes.bytes.data()) + index * 16;
        BlockMXFP4 block{.exponent = std::to_integer<std::uint8_t>(scales.bytes[index]), .low = {}};
        for (std::size_t i = 0; i < 8; ++i) {
            block.low[2 * i] = (pairs[i] & 15) | pairs[i + 8] << 4;
            block.low[2 * i + 1] = pairs[i] >> 4 | (pairs[i + 8] & 0xF0);
        }
        return block;
    };
    const auto decode = [=](std::size_t row, std::size_t first, std::size_t count, float* values) {
        for (std::size_t done = 0; done < count; done += BlockMXFP4::size) {
            const BlockMXFP4 block = blockAt(row, (first + done) / BlockMXFP4::size);
            traits(WeightType::MXFP4)
                .decode(reinterpret_cast<const std::byte*>(&block), BlockMXFP4::size, values + done);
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
    return tensors.adopt({decode, gather, release, "MXFP4", double{sizeof(BlockMXFP4)} / BlockMXFP4::size},
                         {WeightType::MXFP4, rows.count, shape.columns}, codes.file);
}

Stored transpose(TensorReader& tensors, const Stored& source, RowChoice columns) {
    const Matrix from = source.matrix;
    // Blocks cannot be turned without rounding again, so they become floats.
    const WeightType type = isQuantized(from.type) ? WeightType::F32 : from.type;
    const std::size_t blockSize = traits(from.type).blockSize;

    // values[row × count + i], for `rows` rows of the result and `count` of its columns.
    const auto read = [=](Interval rows, std::size_t first, std::size_t count, float* values) {
        const std::size_t begin = (columns.first + rows.begin * columns.step) / blockSize * blockSize;
        std::vector<float> strip(roundUp(columns.first + (rows.end - 1) * columns.step + 1, blockSize) - begin);
        for (std::size_t i = 0; i < count; ++i) {
            decodeRow(from, first + i, begin, strip.size(), strip.data());
            for (std::size_t row = rows.begin; row < rows.end; ++row)
                values[(row - rows.begin) * count + i] = strip[columns.first + row * columns.step - begin];
        }
    };
    const auto decode = [=](std::size_t row, std::size_t first, std::size_t count, float* values) {
        read({row, row + 1}, first, count, values);
    };
    const auto gather = [=](std::size_t firstRow, std::size_t rows, std::byte* to) {
        std::vector<float> values(rows * from.rows);
        read({firstRow, firstRow + rows}, 0, from.rows, values.data());
        traits(type).encode(values.data(), values.size(), to);
    };
    const auto release = [from, file = source.file] {
        if (from.foreign == nullptr)
            file->release({from.data, storedBytes(from)});
    };
    return tensors.adopt(
        {decode, gather, release, std::string(traits(type).name), static_cast<double>(rowBytes(type, 1))},
        {type, columns.count, from.rows}, source.file);
}

} // namespace parlor
