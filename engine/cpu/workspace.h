#pragma once

#include "engine/base/arithmetic.h"
#include "engine/base/system/pages.h"
#include "engine/base/thread_pool.h"
#include "engine/cpu/prefetch_tuner.h"
#include "engine/cpu/rows.h"

#include <memory>

namespace parlor {

/// What the CPU's operations work with: the kernels, the threads, and buffers.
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

    /// leave() returns the buffers that were taken since enter(). With a name, the time between is in the profile.
    void enter(const char* operation);
    void leave();

    class Scope {
    public:
        explicit Scope(Workspace& workspace, const char* operation = nullptr) : workspace_(workspace) {
            workspace.enter(operation);
        }
        ~Scope() { workspace_.leave(); }
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;

    private:
        Workspace& workspace_;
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
    struct Mark {
        std::size_t taken;
        Profile* profile;
    };

    std::byte* takeBytes(std::size_t size);

    std::unique_ptr<ThreadPool> pool_;
    std::vector<Pages> buffers_;
    std::size_t taken_ = 0;
    std::vector<Mark> marks_;
    Pages scratch_;
    std::size_t scratchStride_ = 0;
};

} // namespace parlor
