#include "engine/cpu/workspace.h"

#include "engine/base/profile.h"

#include <algorithm>

namespace parlor {

Workspace::Workspace(const Kernels& table, int threads)
    : kernels(table), pool_(std::make_unique<ThreadPool>(threads)) {}

void Workspace::setThreads(int threads) {
    if (static_cast<std::size_t>(std::clamp(threads, 1, ThreadPool::maxThreads)) != pool_->size())
        pool_ = std::make_unique<ThreadPool>(threads);
}

void Workspace::enter(const char* operation) {
    auto* profile = operation != nullptr ? pool_->profile : nullptr;
    marks_.push_back({taken_, profile});
    if (profile != nullptr)
        profile->enter(operation);
}

void Workspace::leave() {
    taken_ = marks_.back().taken;
    if (marks_.back().profile != nullptr)
        marks_.back().profile->leave();
    marks_.pop_back();
}

std::byte* Workspace::takeBytes(std::size_t size) {
    if (taken_ == buffers_.size())
        buffers_.emplace_back();
    Pages& buffer = buffers_[taken_++];
    if (buffer.size() < size)
        buffer = Pages(roundUp(size, std::size_t{1} << 16), Pages::Use::Dense);
    return buffer.data();
}

Rows Workspace::takeRows(std::size_t tokens, std::size_t width) {
    // An odd number of cache lines, or a column of rows would crowd into a few of the cache's sets.
    constexpr std::size_t line = 16;
    const std::size_t stride = (divideUp(width, line) | 1U) * line;
    return {take<float>(tokens * stride).data(), tokens, width, stride};
}

void Workspace::reserveScratch(std::size_t columns) {
    scratchStride_ = std::max(scratchStride_, roundUp(productScratchBytes(columns), 4096));
    if (scratch_.size() < scratchStride_ * pool_->size())
        scratch_ = Pages(scratchStride_ * pool_->size());
}

} // namespace parlor
