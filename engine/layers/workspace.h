#pragma once

#include "engine/base/arithmetic.h"
#include "engine/base/system/pages.h"
#include "engine/base/thread_pool.h"
#include "engine/layers/prefetch_tuner.h"
#include "engine/layers/rows.h"

#include <memory>

namespace parlor {

/// What a forward pass works with: the kernels, the threads, and buffers.
///
/// Buffers are taken and returned in stack order. Each grows to the most ever asked of it, so once a batch of some size
/// has run, nothing is allocated.
class Workspace {
public:
    Workspace(const Kernels& table, int threads);

    const Kernels& kernels;
    PrefetchTuner prefetchTuner;

    ThreadPool& pool() { return *pool_; }
    void setThreads(int threads);

    /// Returns the buffers that were taken during its life. With a name, it is also an operation in the profile.
    class Scope {
    public:
        explicit Scope(Workspace& workspace, const char* operation = nullptr);
        ~Scope();
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;

    private:
        Workspace& workspace_;
        std::size_t taken_;
        Profile* profile_;
    };

    /// Holds whatever it last held.
    template <typename T>
    std::span<T> take(std::size_t count) {
        return {reinterpret_cast<T*>(takeBytes(count * sizeof(T))), count};
    }
    Rows takeRows(std::size_t tokens, std::size_t width);
    /// A row for each worker.
    Rows takeForWorkers(std::size_t width) { return takeRows(pool_->size(), width); }

    /// Makes scratch() enough for products with this many columns.
    void reserveScratch(std::size_t columns);
    std::byte* scratch(std::size_t worker) const { return scratch_.data() + worker * scratchStride_; }

    /// Calls `task(token, worker)` in parallel, for work so light that a few tokens are not worth a second thread.
    template <typename Task>
    void forEachToken(std::size_t tokens, const Task& task) {
        constexpr std::size_t chunk = 8;
        pool_->forEach(divideUp(tokens, chunk), [&](std::size_t index, std::size_t worker) {
            for (std::size_t token = index * chunk; token < std::min(tokens, (index + 1) * chunk); ++token)
                task(token, worker);
        });
    }

private:
    std::byte* takeBytes(std::size_t size);

    std::unique_ptr<ThreadPool> pool_;
    std::vector<Pages> buffers_;
    std::size_t taken_ = 0;
    Pages scratch_;
    std::size_t scratchStride_ = 0;
};

} // namespace parlor
