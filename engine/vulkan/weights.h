#pragma once

#include "engine/vulkan/addresses.h"

#include <deque>

namespace parlor::vulkan {

class GpuWeights;

/// What the `data` of a placed Matrix points to. Its blocks are as in the file, and rows of floats are padded to whole
/// runs.
struct PlacedMatrix {
    /// Drivers limit the size of an allocation and of a dispatch. Each has room for whole groups of logits.
    struct Piece {
        Address address;
        Interval rows;
    };

    GpuWeights* store;
    std::size_t rowBytes;
    Address codebook = 0;
    std::vector<Piece> pieces = {};
    /// For the first of a set of experts or heads, once it has been used: where each of them is.
    mutable Address siblings = 0;

    const Piece& pieceOf(std::size_t row) const { return pieces[row / pieces.front().rows.size()]; }
};

inline const PlacedMatrix& placedOf(const Matrix& matrix) {
    return *reinterpret_cast<const PlacedMatrix*>(matrix.data);
}

WeightType placedTypeOf(const Matrix& stored, bool quantize, bool isExact);

/// Brings weights to a GPU, and lets go of their mapped pages, so that nothing is held twice where memory is shared.
class GpuWeights final : public WeightStore {
public:
    GpuWeights(Queue& queue, Options options, bool isExact)
        : queue_(queue), options_(std::move(options)), isExact_(isExact) {}

    Matrix place(const Matrix& stored, const MappedFile& file) override;
    WeightVector place(std::vector<float> values) override;
    Address keep(std::span<const std::byte> bytes);

private:
    Address allocate(std::size_t bytes);
    Address codebookFor(WeightType type);
    void sendRows(const Matrix& rows, WeightType type, std::size_t stride, Address to, const MappedFile& file);

    Queue& queue_;
    Options options_;
    bool isExact_;
    std::deque<PlacedMatrix> matrices_;
    std::map<WeightType, Address> codebooks_;
    std::vector<Memory> memory_;
    std::vector<std::size_t> used_; ///< Of each of those.
    std::uint64_t doneBytes_ = 0;
};

} // namespace parlor::vulkan
