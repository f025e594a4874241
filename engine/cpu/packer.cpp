#include "engine/cpu/packer.h"

#include "engine/base/error.h"
#include "engine/quant/foreign_matrix.h"

namespace parlor {
namespace {

constexpr std::size_t packingRows = 32;       ///< Whole panels, for every back end.
constexpr std::size_t stepBytes = 16'000'000; ///< Of the file, between two looks at the stop token.

} // namespace

Matrix Packer::place(const Matrix& stored, const MappedFile& file) {
    if (options_.leaveMapped)
        return stored;

    Matrix placed{stored.type, stored.rows, stored.columns, stored.data};
    const ForeignMatrix* foreign = stored.foreign;
    // A 4-bit matrix that decodes to floats would double in size.
    const bool isWide = !isQuantized(stored.type) && (foreign == nullptr || foreign->bytesPerWeight >= 1);
    if (options_.quantize && isWide && stored.columns % traits(WeightType::Q8_0).blockSize == 0)
        placed.type = WeightType::Q8_0;
    if (foreign != nullptr && !foreign->gather && placed.type == stored.type) {
        std::ranges::for_each(foreign->parts, options_.onHeld);
        return stored;
    }
    if (foreign != nullptr && placed.type == stored.type && !foreign->columnOrder.empty())
        placed.columnOrder = foreign->columnOrder.data();
    if (foreign != nullptr && placed.type == stored.type && foreign->factorOf)
        placed.factor = foreign->factorOf(stored.foreignRow);
    const std::size_t panelRows = workspace_.kernels.panelRows;
    placed.packed = isQuantized(placed.type) && panelRows != 0;
    const bool moves = placed.type != stored.type || placed.packed || foreign != nullptr;
    std::byte* memory =
        moves ? allocate(roundUp(placed.rows, placed.packed ? panelRows : 1) * rowBytes(placed.type, placed.columns))
              : nullptr;

    const std::size_t storedStride = rowBytes(stored.type, stored.columns);
    const std::size_t stepRows = roundUp(divideUp(stepBytes, storedStride), packingRows);
    for (std::size_t first = 0; first < stored.rows; first += stepRows) {
        if (options_.stop.stop_requested())
            throw Cancelled();
        const Matrix step = sliceRows(stored, first, std::min(stepRows, stored.rows - first));
        const std::span bytes(step.data, foreign == nullptr ? step.rows * storedStride : 0);
        if (!bytes.empty())
            file.preload(bytes);
        if (moves)
            convert(step, placed, memory + first * rowBytes(placed.type, placed.columns));
        if (moves && !bytes.empty())
            file.release(bytes);
        doneBytes_ += storedBytes(step);
        if (options_.onProgress)
            options_.onProgress(
                std::min(1.0, static_cast<double>(doneBytes_) / static_cast<double>(options_.fileBytes)));
    }
    if (foreign != nullptr)
        foreign->release();
    if (moves)
        placed.data = memory;
    else
        options_.onHeld({stored.data, storedBytes(stored)});
    return placed;
}

WeightVector Packer::place(std::vector<float> values) {
    const std::vector<float>& kept = vectors_.emplace_back(std::move(values));
    options_.onHeld(std::as_bytes(std::span(kept)));
    return {reinterpret_cast<const Buffer*>(kept.data()), kept.size()};
}

std::byte* Packer::allocate(std::size_t bytes) {
    // One piece as a rule, with the matrices in the order of their use, so that prefetching runs from one into the
    // next.
    bytes = roundUp(bytes, 64);
    if (memory_.empty() || used_ + bytes > memory_.back().size()) {
        const std::uint64_t remaining = options_.fileBytes - std::min(options_.fileBytes, doneBytes_);
        memory_.emplace_back(roundUp(bytes + remaining, std::size_t{1} << 21), Pages::Use::Dense);
        used_ = 0;
    }
    options_.onHeld({memory_.back().data() + used_, bytes});
    return memory_.back().data() + std::exchange(used_, used_ + bytes);
}

void Packer::convert(const Matrix& stored, const Matrix& placed, std::byte* to) {
    const Workspace::Scope scope(workspace_);
    const std::size_t stride = rowBytes(placed.type, placed.columns);
    const bool quantizes = placed.type != stored.type;
    const bool rewrites = quantizes || stored.foreign != nullptr;
    // A transposed matrix decodes many rows in the time of one.
    const std::size_t floats = quantizes ? (stored.foreign != nullptr ? packingRows : 1) * stored.columns : 0;
    const Rows rooms = workspace_.takeForWorkers(rewrites ? floats + divideUp(packingRows * stride, 4) : 0);

    workspace_.pool().forEach(divideUp(stored.rows, packingRows), [&](std::size_t task, std::size_t worker) {
        Matrix rows = sliceRows(stored, task * packingRows, std::min(packingRows, stored.rows - task * packingRows));
        std::byte* destination = to + task * packingRows * stride;
        if (rewrites) {
            float* values = rooms[worker].data();
            std::byte* blocks = placed.packed ? reinterpret_cast<std::byte*>(values + floats) : destination;
            if (!quantizes) {
                rows.foreign->gather(rows.foreignRow, rows.rows, blocks);
            } else if (rows.foreign != nullptr) {
                rows.foreign->decode({rows.foreignRow, rows.foreignRow + rows.rows}, {0, rows.columns}, values);
                traits(placed.type).encode(values, rows.rows * rows.columns, blocks);
            } else {
                for (std::size_t row = 0; row < rows.rows; ++row) {
                    decodeRow(rows, row, 0, rows.columns, values);
                    traits(placed.type).encode(values, rows.columns, blocks + row * stride);
                }
            }
            rows = {placed.type, rows.rows, rows.columns, blocks};
        }
        if (placed.packed)
            workspace_.kernels.pack(rows, destination);
    });
}

} // namespace parlor
