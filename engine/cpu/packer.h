#pragma once

#include "engine/base/system/mapped_file.h"
#include "engine/cpu/workspace.h"

namespace parlor {

/// Brings a model's matrices into memory in the form that the kernels want: quantised ones are packed and their mapped
/// pages released, so that nothing is held twice, and float ones are read in where they are.
class Packer final : public WeightStore {
public:
    Packer(Workspace& workspace, Options options) : workspace_(workspace), options_(std::move(options)) {}

    Matrix place(const Matrix& stored, const MappedFile& file) override;
    WeightVector place(std::vector<float> values) override;

private:
    std::byte* allocate(std::size_t bytes);
    void convert(const Matrix& stored, const Matrix& placed, std::byte* to);

    Workspace& workspace_;
    Options options_;
    std::vector<std::vector<float>> vectors_;
    std::vector<Pages> memory_;
    std::size_t used_ = 0; ///< Of the last piece of memory.
    std::uint64_t doneBytes_ = 0;
};

} // namespace parlor
