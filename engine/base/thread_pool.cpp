#include "engine/base/thread_pool.h"

#include "engine/base/cpu.h"
#include "engine/base/fail.h"
#include "engine/base/profile.h"
#include "engine/base/system/cores.h"
#include "engine/base/system/sleeping.h"

#include <algorithm>
#include <chrono>
#include <system_error>

namespace parlor {
namespace {

/// Long enough to span the sampling between two tokens; waking from sleep would cost more than a small product.
constexpr std::chrono::microseconds spinTime{500};

std::uint32_t awaitChange(const std::atomic<std::uint32_t>& value, std::uint32_t old, bool crowded) {
    const auto deadline = std::chrono::steady_clock::now() + spinTime;
    for (unsigned turn = 1;; ++turn) {
        if (const std::uint32_t now = value.load(std::memory_order_acquire); now != old)
            return now;
        if (!crowded && turn % 256 != 0)
            relaxCpu();
        else if (std::chrono::steady_clock::now() < deadline)
            std::this_thread::yield();
        else
            sleepWhileEqual(value, old);
    }
}

} // namespace

ThreadPool::ThreadPool(int threads) : shares_(std::clamp(threads, 1, maxThreads)), crowded_(threads > logicalCores()) {
    try {
        for (std::size_t worker = 1; worker < size(); ++worker)
            threads_.emplace_back([this, worker] { serve(worker); });
    } catch (const std::system_error& error) {
        close(); // Or joining the threads that did start would never end.
        fail("The system cannot start {} threads ({}). Choose fewer.", size(), error.what());
    }
}

ThreadPool::~ThreadPool() {
    close();
}

void ThreadPool::close() {
    closing_ = true;
    ++job_;
    wakeSleepers(job_);
}

void ThreadPool::run(std::size_t count, const void* task, Call call) {
    if (count <= 1 || size() == 1) {
        for (std::size_t index = 0; index < count; ++index)
            call(task, index, 0);
        return;
    }
    const auto start = profile != nullptr ? Profile::Clock::now() : Profile::Clock::time_point();
    task_ = task;
    call_ = call;
    unfinished_.store(count, std::memory_order_relaxed);
    const auto boundary = [&](std::size_t worker) { return static_cast<std::uint32_t>(count * worker / size()); };
    for (std::size_t worker = 0; worker < size(); ++worker)
        shares_[worker].tasks.store({boundary(worker), boundary(worker + 1)}, std::memory_order_release);
    ++job_;
    wakeSleepers(job_);

    work(0);
    for (std::uint32_t left = unfinished_.load(std::memory_order_acquire); left != 0;)
        left = awaitChange(unfinished_, left, crowded_);
    if (profile != nullptr)
        profile->addJob(Profile::Clock::now() - start);
}

void ThreadPool::serve(std::size_t worker) {
    for (std::uint32_t seen = 0;;) {
        seen = awaitChange(job_, seen, crowded_);
        if (closing_)
            return;
        work(worker);
    }
}

void ThreadPool::work(std::size_t worker) {
    std::uint32_t done = 0;
    Profile::Clock::time_point start;
    for (std::size_t step = 0; step < size(); ++step) {
        const bool own = step == 0;
        auto& tasks = shares_[(worker + step) % size()].tasks;
        for (Range left = tasks.load(std::memory_order_relaxed); left.begin < left.end;) {
            const Range rest = own ? Range{left.begin + 1, left.end} : Range{left.begin, left.end - 1};
            if (!tasks.compare_exchange_weak(left, rest, std::memory_order_acquire))
                continue;
            // Read only after the claim, which keeps the job from ending.
            if (done == 0 && profile != nullptr)
                start = Profile::Clock::now();
            call_(task_, own ? left.begin : rest.end, worker);
            ++done;
            left = rest;
        }
    }
    if (done != 0 && profile != nullptr)
        profile->addWork(Profile::Clock::now() - start);
    if (done != 0 && unfinished_.fetch_sub(done) == done && worker != 0)
        wakeSleepers(unfinished_);
}

} // namespace parlor
