#pragma once

#include "engine/base/system/mapped_file.h"
#include "engine/layers/workspace.h"

#include <functional>
#include <stop_token>

namespace parlor {

/// Brings a model's matrices into memory in the form that the kernels want: quantised ones are packed and their mapped
/// pages released, so that nothing is held twice, and float ones are read in where they are.
class Packer {
public:
    struct Options {
        std::uint64_t fileBytes;  ///< Of all the matrices to come.
        bool quantize = false;    ///< Float matrices become Q8_0, where their rows are whole blocks.
        bool leaveMapped = false; ///< For a model larger than memory: touch nothing.
        std::function<void(double)> onProgress = nullptr;
        std::stop_token stop = {};
    };

    Packer(Workspace& workspace, Options options) : workspace_(workspace), options_(std::move(options)) {}

    /// Throws Cancelled on request.
    Matrix place(const Matrix& stored, const MappedFile& file);

    /// The memory that the placed matrices point into.
    std::vector<Pages> takeMemory() { return std::move(memory_); }

private:
    std::byte* allocate(std::size_t bytes);
    void convert(const Matrix& stored, const Matrix& placed, std::byte* to);

    Workspace& workspace_;
    Options options_;
    std::vector<Pages> memory_;
    std::size_t used_ = 0; ///< Of the last piece of memory.
    std::uint64_t doneBytes_ = 0;
};

} // namespace parlor
