#include "engine/vulkan/weights.h"

#include "engine/base/system/mapped_file.h"
#include "engine/quant/codebooks.h"
#include "engine/quant/foreign_matrix.h"

namespace parlor::vulkan {
namespace {

constexpr std::size_t mostPieceBytes = 256 << 20;
constexpr std::size_t groupRows = LogitOptions::groupTokens;
constexpr std::size_t mostPieceRows = 1 << 18;
/// Small matrices share allocations, of which a driver may allow only 4,096.
constexpr std::size_t usualAllocation = 64 << 20;
constexpr std::size_t leastAllocation = 1 << 20;
constexpr std::size_t stepBytes = 8 << 20;

const Codebook* codebookOf(WeightType type) {
    using enum WeightType;
    static const std::map<WeightType, const Codebook*> books = {
        {IQ1_S, &bookOfIQ1},   {IQ1_M, &bookOfIQ1},       {IQ2_XXS, &bookOfIQ2_XXS}, {IQ2_XS, &bookOfIQ2_XS},
        {IQ2_S, &bookOfIQ2_S}, {IQ3_XXS, &bookOfIQ3_XXS}, {IQ3_S, &bookOfIQ3_S}};
    return books.contains(type) ? books.at(type) : nullptr;
}

/// Whether its blocks alone hold its weights.
bool hasBlocks(const Matrix& stored) {
    const ForeignMatrix* foreign = stored.foreign;
    return foreign == nullptr || (foreign->gather && foreign->columnOrder.empty() && !foreign->factorOf);
}

} // namespace

WeightType placedTypeOf(const Matrix& stored, bool quantize, bool isExact) {
    const bool isWide = !isQuantized(stored.type) || !hasBlocks(stored);
    if (quantize && isWide && stored.columns % runSize == 0)
        return WeightType::Q8_0;
    return hasBlocks(stored) ? stored.type : isExact ? WeightType::F32 : WeightType::F16;
}

Matrix GpuWeights::place(const Matrix& stored, const MappedFile& file) {
    const WeightType type = placedTypeOf(stored, options_.quantize, isExact_);
    const std::size_t stride = rowBytes(type, roundUp(stored.columns, runSize));
    PlacedMatrix& placed = matrices_.emplace_back(PlacedMatrix{this, stride, codebookFor(type)});
    const std::size_t pieceRows =
        roundUp(std::clamp<std::size_t>(mostPieceBytes / stride, 1, mostPieceRows), groupRows);
    const std::size_t stepRows = divideUp(stepBytes, stride);
    for (std::size_t first = 0; first < stored.rows; first += pieceRows) {
        const Interval rows{first, std::min(first + pieceRows, stored.rows)};
        const Address address = allocate(roundUp(rows.size(), groupRows) * stride);
        placed.pieces.push_back({address, rows});
        for (std::size_t row = rows.begin; row < rows.end; row += stepRows)
            sendRows(sliceRows(stored, row, std::min(stepRows, rows.end - row)), type, stride,
                     address + (row - first) * stride, file);
    }
    if (stored.foreign != nullptr)
        stored.foreign->release();
    return {type, stored.rows, stored.columns, reinterpret_cast<const std::byte*>(&placed), true};
}

WeightVector GpuWeights::place(std::vector<float> values) {
    return {std::bit_cast<const Buffer*>(keep(std::as_bytes(std::span(values)))), values.size()};
}

Address GpuWeights::keep(std::span<const std::byte> bytes) {
    const Address address = allocate(bytes.size());
    queue_.send(bytes, {address, bytes.size()});
    return address;
}

Address GpuWeights::allocate(std::size_t bytes) {
    // A shader may read a word past the last block, and the rest of a group past the last bias.
    bytes = roundUp(bytes + groupRows * sizeof(float), 64);
    std::size_t index = 0;
    while (index < memory_.size() && used_[index] + bytes > memory_[index]->size)
        ++index;
    if (index == memory_.size()) {
        const std::uint64_t remaining = options_.fileBytes - std::min(options_.fileBytes, doneBytes_);
        const std::size_t shared = std::clamp<std::uint64_t>(remaining, leastAllocation, usualAllocation);
        memory_.push_back(queue_.gpu().allocate(bytes > shared / 8 ? bytes : shared));
        used_.push_back(0);
    }
    return memory_[index]->address + std::exchange(used_[index], used_[index] + bytes);
}

Address GpuWeights::codebookFor(WeightType type) {
    const Codebook* book = codebookOf(type);
    if (book == nullptr || codebooks_.contains(type))
        return book == nullptr ? 0 : codebooks_[type];
    std::vector<std::byte> levels;
    for (std::size_t entry = 0; entry < book->size; ++entry)
        for (std::size_t weight = 0; weight < book->width; ++weight)
            levels.push_back(static_cast<std::byte>(book->levelAt(entry, weight)));
    return codebooks_[type] = keep(levels);
}

void GpuWeights::sendRows(const Matrix& rows, WeightType type, std::size_t stride, Address to, const MappedFile& file) {
    if (options_.stop.stop_requested())
        throw Cancelled();
    const std::span mapped(rows.data, rows.foreign == nullptr ? storedBytes(rows) : 0);
    if (!mapped.empty())
        file.preload(mapped);
    const bool isAsStored = hasBlocks(rows) && type == rows.type && rows.columns % runSize == 0;
    std::vector<std::byte> rewritten(isAsStored && rows.foreign == nullptr ? 0 : rows.rows * stride);
    if (isAsStored && rows.foreign != nullptr) {
        rows.foreign->gather(rows.foreignRow, rows.rows, rewritten.data());
    } else if (!isAsStored) {
        std::vector<float> values(rows.rows * rows.columns);
        if (rows.foreign != nullptr)
            rows.foreign->decode({rows.foreignRow, rows.foreignRow + rows.rows}, {0, rows.columns}, values.data());
        else
            traits(rows.type).decode(rows.data, values.size(), values.data());
        for (std::size_t row = 0; row < rows.rows; ++row)
            traits(type).encode(&values[row * rows.columns], rows.columns, &rewritten[row * stride]);
    }
    queue_.send(rewritten.empty() ? mapped : rewritten, {to, rows.rows * stride});
    if (!mapped.empty())
        file.release(mapped);

    doneBytes_ += storedBytes(rows);
    if (options_.onProgress)
        options_.onProgress(std::min(1.0, static_cast<double>(doneBytes_) / static_cast<double>(options_.fileBytes)));
}

} // namespace parlor::vulkan
