#include "engine/base/arithmetic.h"
#include "engine/model/loading/foreign/parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace parlor::foreign {
namespace {

constexpr std::size_t codesInWord = 8;

/// weight = scale × (code − zero). The tensors are transposed: neighbouring words belong to neighbouring rows.
struct GptqMatrix {
    const StoredTensor* codes;
    const StoredTensor* zeros;
    const StoredTensor* scales;
    const StoredTensor* groupOfColumn; ///< Null if each group's columns are together, as without "act-order".
    std::size_t allRows;
    std::size_t groups;
    std::size_t groupSize;
    std::uint32_t zeroOffsets;

    Affine affineOf(std::size_t row, std::size_t group) const {
        const std::size_t index = group * allRows + row;
        const std::uint32_t word = elementAt<std::uint32_t>(*zeros, index / codesInWord) + zeroOffsets;
        const float scale = numberAt(*scales, index);
        return {scale, -scale * static_cast<float>((word >> (index % codesInWord * 4)) & 15)};
    }

    /// `bytes` has the row's codes from the column `origin` on.
    void decodeRow(std::size_t row, Interval columns, const std::uint8_t* bytes, std::size_t origin,
                   std::vector<Affine>& affines, float* values) const {
        if (groupOfColumn == nullptr) {
            forEachGroup(columns, groupSize, [&](std::size_t group, Interval part) {
                decodeNibbles(bytes, {part.begin - origin, part.end - origin}, affineOf(row, group),
                              values + (part.begin - columns.begin));
            });
            return;
        }
        affines.resize(groups);
        for (std::size_t group = 0; group < groups; ++group)
            affines[group] = affineOf(row, group);
        decodeNibbles(bytes, {columns.begin - origin, columns.end - origin}, {1, 0}, values);
        for (std::size_t i = 0; i < columns.size(); ++i) {
            // It was checked on loading, but the file may have been written to since.
            const std::size_t group = elementAt<std::uint32_t>(*groupOfColumn, columns.begin + i);
            const Affine affine = affines[std::min(group, groups - 1)];
            values[i] = affine.scale * values[i] + affine.bias;
        }
    }

    /// Turns a tile of words at a time, so that each cache line of the file is fetched once.
    void operator()(Interval rows, Interval columns, float* values) const {
        constexpr std::size_t tileRows = 32;
        constexpr std::size_t tileWords = 96;
        std::array<std::array<std::uint32_t, tileWords>, tileRows> tile;
        std::vector<Affine> affines;
        forEachGroup(rows, tileRows, [&](std::size_t, Interval band) {
            forEachGroup(columns, tileWords * codesInWord, [&](std::size_t, Interval part) {
                const std::size_t firstWord = part.begin / codesInWord;
                for (std::size_t word = firstWord; word < divideUp(part.end, codesInWord); ++word)
                    for (std::size_t row = band.begin; row < band.end; ++row)
                        tile[row - band.begin][word - firstWord] =
                            elementAt<std::uint32_t>(*codes, word * allRows + row);
                for (std::size_t row = band.begin; row < band.end; ++row)
                    decodeRow(row, part, reinterpret_cast<const std::uint8_t*>(tile[row - band.begin].data()),
                              firstWord * codesInWord, affines,
                              values + (row - rows.begin) * columns.size() + (part.begin - columns.begin));
            });
        });
    }

    /// `order` is empty, or brings each group's columns together.
    void gather(WeightType type, std::span<const std::uint32_t> order, Interval rows, std::byte* blocks) const {
        const std::size_t columns = codes->bytes.size() * 2 / allRows;
        const WeightTraits& block = traits(type);
        const auto wordAt = [&](std::size_t row, std::size_t column) {
            return elementAt<std::uint32_t>(*codes, column / codesInWord * allRows + row);
        };
        for (std::size_t first = 0; first < columns; first += block.blockSize, blocks += block.blockBytes) {
            const std::size_t group = std::min(first / groupSize, groups - 1);
            for (std::size_t row = rows.begin; row < rows.end; ++row) {
                std::byte* to =
                    writeAffine(type, affineOf(row, group), blocks + (row - rows.begin) * rowBytes(type, columns));
                for (std::size_t column = first; column < first + block.blockSize; column += codesInWord, to += 4) {
                    std::uint32_t word = order.empty() ? wordAt(row, column) : 0;
                    for (std::size_t i = 0; i < codesInWord && !order.empty(); ++i)
                        word |= (wordAt(row, order[column + i]) >> (order[column + i] % codesInWord * 4) & 15)
                                << (4 * i);
                    std::memcpy(to, &word, sizeof word);
                }
            }
        }
    }
};

/// The columns in the order of their groups. Empty unless each group but the last is full.
std::vector<std::uint32_t> columnsByGroup(const StoredTensor& groupOfColumn, std::size_t columns,
                                          std::size_t groupSize) {
    std::vector<std::uint32_t> order(columns);
    std::vector<std::size_t> taken(divideUp(columns, groupSize));
    for (std::uint32_t column = 0; column < columns; ++column) {
        const std::size_t group = elementAt<std::uint32_t>(groupOfColumn, column);
        if (group >= taken.size() || taken[group] == std::min(groupSize, columns - group * groupSize))
            return {};
        order[group * groupSize + taken[group]++] = column;
    }
    return order;
}

/// The first version of the format takes 1 from each zero. GPTQModel does so a word at a time, with borrows.
std::uint32_t zeroOffsetsOf(const TensorReader& tensors, const std::string& name, const Metadata& config) {
    const auto format = config.get("format", config.get<std::string>("checkpoint_format", "gptq"));
    if (format != "gptq" && format != "gptq_v2")
        refuseLayout(tensors, name, fmt::format("in GPTQ's \"{}\" layout", format));
    return format == "gptq" ? 0x11111111 : 0;
}

} // namespace

Stored readGptq(TensorReader& tensors, const std::string& name, StackShape shape) {
    const Metadata& config = tensors.quantization();
    const std::uint32_t zeroOffsets = zeroOffsetsOf(tensors, name, config);
    // Such a model turns its activations as it runs, and no tensor shows it.
    if (config.has("rotation"))
        refuseLayout(tensors, name, "as GPTQ with a rotation");

    // The shapes tell the bits and the groups, which the "dynamic" setting may change for any matrix.
    const std::size_t rows = shape.rows;
    const std::size_t columns = shape.columns;
    const std::size_t bits = 32 * extentOf(tensors.peek({name + ".qweight"}), 1) / columns;
    if (bits != 4)
        refuseLayout(tensors, name, fmt::format("as GPTQ with {} bits", bits));
    if (shape.stack != 1 || rows % codesInWord != 0 || columns % codesInWord != 0)
        refuseLayout(tensors, name, "as GPTQ in a shape that is not whole words");
    const std::size_t groups = extentOf(tensors.peek({name + ".scales"}), 1);
    const StoredTensor& codes = tensors.raw({name + ".qweight"}, "I32", 4, {columns / codesInWord, rows});
    const StoredTensor& zeros = tensors.raw({name + ".qzeros"}, "I32", 4, {groups, rows / codesInWord});
    const StoredTensor& scales = tensors.numbers({name + ".scales"}, {groups, rows});

    const auto configured = config.get<std::int64_t>("group_size", -1);
    const std::size_t usual = configured > 0 ? configured : columns;
    const std::size_t groupSize = groups > 0 && divideUp(columns, usual) != groups ? divideUp(columns, groups) : usual;
    const StoredTensor* order = nullptr;
    // A layer's experts must be alike, so with "act-order" even a matrix that happens to be in order is reordered.
    bool isInOrder = divideUp(columns, usual) == groups && !config.get("desc_act", false);
    if (tensors.has({name + ".g_idx"}) || !isInOrder) {
        order = &tensors.raw({name + ".g_idx"}, "I32", 4, {columns});
        isInOrder = !config.get("desc_act", false);
        for (std::size_t column = 0; column < columns; ++column) {
            const std::size_t group = elementAt<std::uint32_t>(*order, column);
            if (group >= groups)
                refuseLayout(tensors, name, "as GPTQ with a g_idx outside its groups");
            isInOrder = isInOrder && group == column / groupSize;
        }
    }
    const GptqMatrix matrix{&codes, &zeros, &scales, isInOrder ? nullptr : order, rows, groups, groupSize, zeroOffsets};
    const std::vector<std::uint32_t> sorted =
        isInOrder ? std::vector<std::uint32_t>() : columnsByGroup(*order, columns, groupSize);
    const WeightType type =
        isInOrder || !sorted.empty() ? affineTypeFor(bits, groupSize, columns, WeightType::F32) : WeightType::F32;
    const auto gather = [=](std::size_t firstRow, std::size_t count, std::byte* to) {
        matrix.gather(type, sorted, {firstRow, firstRow + count}, to);
    };
    return adopt(tensors, {&codes, &zeros, &scales}, shape,
                 {.decode = matrix,
                  .gather = isQuantized(type) ? ForeignMatrix::Gather(gather) : nullptr,
                  .typeName = "GPTQ",
                  .columnOrder = sorted},
                 type);
}

} // namespace parlor::foreign
