#include "engine/model/loading/foreign_formats.h"

#include "engine/base/arithmetic.h"
#include "engine/base/fail.h"
#include "engine/formats/limits.h"
#include "engine/formats/ollama.h"
#include "engine/model/loading/foreign/parts.h"
#include "engine/quant/blocks.h"

namespace parlor {

using foreign::Stored;

namespace {

constexpr std::size_t maxSchemes = 64; ///< They are read again for each matrix.

Metadata quantizationOf(const Checkpoint& checkpoint) {
    // Older versions of compressed-tensors use the second key, and GPTQ's tools may write only a file of their own.
    for (const char* key : {"quantization_config", "compression_config"})
        if (checkpoint.config.has(key))
            return checkpoint.config.child(key);
    return checkpoint.format == Checkpoint::Format::Folder ? Metadata::read(checkpoint.path / "quantize_config.json")
                                                           : Metadata();
}

} // namespace

Metadata readQuantization(const Checkpoint& checkpoint) {
    Metadata config = quantizationOf(checkpoint);
    limits::check(config.source(), config.child("config_groups").keys().size(), maxSchemes, "quantisation schemes");
    std::string method = config.get<std::string>("quant_method", "");
    // These two name a container, and say within it what it holds.
    if (method == "compressed-tensors") {
        method += ", " + config.get<std::string>("format", "");
        if (!config.child("transform_config").keys().empty())
            method += ", with transforms";
    }
    if (const auto format = config.get<std::string>("checkpoint_format", "gptq"); method == "gptq" && format != "gptq")
        method = format;
    for (const std::string_view known : {"", "fp8", "fbgemm_fp8", "gptq", "gptq_v2", "mxfp4",
                                         "compressed-tensors, float-quantized", "compressed-tensors, naive-quantized"})
        if (method == known)
            return config;
    fail("{} is quantised as \"{}\", which Parlor cannot run. Download the model as GGUF (Q4_K_M or Q8_0) or as BF16 "
         "safetensors instead.",
         checkpoint.path, method);
}

std::optional<Stored> readSpreadMatrix(TensorReader& tensors, const std::string& name, StackShape shape) {
    if (!tensors.has({name}))
        return foreign::readGptq(tensors, name, shape);
    const std::string& typeName = tensors.peek({name}).typeName;
    if (typeName == "F8_E4M3" || typeName == "F8_E5M2")
        return foreign::readEightBitFloats(tensors, name, shape);
    if (typeName == "U32")
        return foreign::readMlx(tensors, name, shape);
    if (tensors.isGguf() && tensors.hasUnread({name + ".scale"}))
        return foreign::readScaled(tensors, name, shape);
    if (typeName == pairedMxfp4)
        return foreign::readPairedMxfp4(tensors, name, shape);
    return std::nullopt;
}

Stored readMxfp4Rows(TensorReader& tensors, const std::string& name, StackShape shape, RowChoice rows) {
    const std::size_t blocks = shape.columns / BlockMXFP4::size;
    if (shape.columns % BlockMXFP4::size != 0)
        foreign::refuseLayout(tensors, name, "as MXFP4 in rows that are not whole blocks");
    const StoredTensor& codes = tensors.raw({name + "_blocks"}, "U8", 1, {shape.stack, shape.rows, blocks, 16});
    const StoredTensor& scales = tensors.raw({name + "_scales"}, "U8", 1, {shape.stack, shape.rows, blocks});
    return foreign::adoptMxfp4(tensors, codes, scales, shape.columns, rows);
}

Stored chooseRows(TensorReader& tensors, const Stored& source, RowChoice rows) {
    const Matrix from = sliceRows(source.matrix, rows.first, (rows.count - 1) * rows.step + 1);
    const ForeignMatrix* inner = from.foreign;
    const std::size_t stride = rowBytes(from.type, from.columns);

    ForeignMatrix chosen{.decode = nullptr,
                         .typeName = inner != nullptr ? inner->typeName : std::string(traits(from.type).name),
                         .bytesPerWeight =
                             static_cast<double>(storedBytes(from)) / static_cast<double>(from.rows * from.columns)};
    chosen.decode = [=](Interval wanted, Interval part, float* values) {
        for (std::size_t row = wanted.begin; row < wanted.end; ++row, values += part.size())
            decodeRow(from, row * rows.step, part.begin, part.size(), values);
    };
    if (inner == nullptr || inner->gather)
        chosen.gather = [=](std::size_t firstRow, std::size_t count, std::byte* to) {
            for (std::size_t row = firstRow; row < firstRow + count; ++row, to += stride) {
                if (inner != nullptr)
                    inner->gather(from.foreignRow + row * rows.step, 1, to);
                else
                    std::copy_n(from.data + row * rows.step * stride, stride, to);
            }
        };
    chosen.parts = inner != nullptr ? inner->parts : std::vector{std::span(from.data, storedBytes(from))};
    if (inner != nullptr)
        chosen.columnOrder = inner->columnOrder;
    if (inner != nullptr && inner->factorOf)
        chosen.factorOf = [=](std::size_t row) { return inner->factorOf(from.foreignRow + row * rows.step); };
    if (inner != nullptr && inner->eightBitRow)
        chosen.eightBitRow = [=](std::size_t row, Interval columns, float* scales) {
            return eightBitRowOf(from, row * rows.step, columns, scales);
        };
    chosen.release = [=, file = source.file] {
        inner != nullptr ? inner->release() : file->release({from.data, storedBytes(from)});
    };

    Stored result = tensors.adopt(std::move(chosen), {from.type, rows.count, from.columns}, source.file);
    for (std::size_t row = 0; row < rows.count && !source.bias.empty(); ++row)
        result.bias.push_back(source.bias[rows.first + row * rows.step]);
    return result;
}

Stored transpose(TensorReader& tensors, const Stored& source, RowChoice columns) {
    const Matrix from = source.matrix;
    // Blocks cannot be turned without rounding again, so they become floats.
    const WeightType type = isQuantized(from.type) ? WeightType::F32 : from.type;
    const std::size_t blockSize = traits(from.type).blockSize;

    const auto decode = [=](Interval rows, Interval part, float* values) {
        const std::size_t begin = (columns.first + rows.begin * columns.step) / blockSize * blockSize;
        std::vector<float> strip(roundUp(columns.first + (rows.end - 1) * columns.step + 1, blockSize) - begin);
        for (std::size_t i = 0; i < part.size(); ++i) {
            decodeRow(from, part.begin + i, begin, strip.size(), strip.data());
            for (std::size_t row = rows.begin; row < rows.end; ++row)
                values[(row - rows.begin) * part.size() + i] = strip[columns.first + row * columns.step - begin];
        }
    };
    const Matrix turned{type, columns.count, from.rows};
    // A copy in floats would take several times the memory, so this one is turned as it is used.
    if (const ForeignMatrix* inner = from.foreign)
        return tensors.adopt({decode, nullptr, inner->release, inner->typeName, inner->bytesPerWeight, inner->parts},
                             turned, source.file);

    const auto gather = [=](std::size_t firstRow, std::size_t rows, std::byte* to) {
        std::vector<float> values(rows * from.rows);
        decode({firstRow, firstRow + rows}, {0, from.rows}, values.data());
        traits(type).encode(values.data(), values.size(), to);
    };
    const auto release = [from, file = source.file] { file->release({from.data, storedBytes(from)}); };
    return tensors.adopt(
        {decode, gather, release, std::string(traits(type).name), static_cast<double>(rowBytes(type, 1))}, turned,
        source.file);
}

} // namespace parlor
