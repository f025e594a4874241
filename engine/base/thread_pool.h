#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <thread>
#include <vector>

namespace parlor {

class Profile;

/// Runs all of the engine's parallel work. The calling thread is worker 0; one thread calls at a time.
///
/// Each worker starts on a contiguous share of the tasks, which keeps its reads of the weights in one stream, and then
/// takes from the ends of the others' shares. A job waits for its tasks and not for its workers, so a thread that the
/// system has put aside holds nobody up.
class ThreadPool {
public:
    /// OpenBLAS is safe with up to about 100 callers at once.
    static constexpr int maxThreads = 96;

    explicit ThreadPool(int threads);
    ~ThreadPool();
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;

    std::size_t size() const { return shares_.size(); }

    /// While set, it is told how long jobs take and how long the threads work.
    Profile* profile = nullptr;

    /// Calls `task(index, worker)` for each index below `count`, and returns when all have ended. A task must not
    /// throw.
    template <typename Task>
    void forEach(std::size_t count, const Task& task) {
        run(count, &task, [](const void* erased, std::size_t index, std::size_t worker) {
            (*static_cast<const Task*>(erased))(index, worker);
        });
    }

private:
    using Call = void (*)(const void* task, std::size_t index, std::size_t worker);

    struct alignas(8) Range {
        std::uint32_t begin;
        std::uint32_t end;
    };
    struct alignas(64) Share {
        std::atomic<Range> tasks;
    };

    void close();
    void run(std::size_t count, const void* task, Call call);
    void serve(std::size_t worker);
    void work(std::size_t worker);

    std::vector<Share> shares_;
    bool crowded_; ///< More threads than cores: waiting must give the core away.

    alignas(64) std::atomic<std::uint32_t> job_ = 0;
    const void* task_ = nullptr;
    Call call_ = nullptr;
    std::atomic<bool> closing_ = false;
    alignas(64) std::atomic<std::uint32_t> unfinished_ = 0;

    std::vector<std::jthread> threads_;
};

} // namespace parlor
