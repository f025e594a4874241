#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <stop_token>

namespace parlor::app {

/// The calls that other threads have left for the scheduler's thread, in the order that they came.
class Inbox {
public:
    using Call = std::function<void()>;

    void put(Call call, bool interrupts) {
        const std::scoped_lock lock(mutex_);
        calls_.push_back(std::move(call));
        if (interrupts)
            interruption_.request_stop();
        filled_.notify_one();
    }

    /// Null if there is none.
    Call take() {
        const std::scoped_lock lock(mutex_);
        if (calls_.empty()) {
            if (interruption_.stop_requested())
                interruption_ = {};
            return nullptr;
        }
        Call call = std::move(calls_.front());
        calls_.pop_front();
        return call;
    }

    /// Returns as soon as there is a call.
    void waitUntil(std::chrono::steady_clock::time_point deadline) {
        std::unique_lock lock(mutex_);
        filled_.wait_until(lock, deadline, [this] { return !calls_.empty(); });
    }

    /// Triggered from the arrival of a call that interrupts until take() finds the inbox empty.
    std::stop_token interruption() const {
        const std::scoped_lock lock(mutex_);
        return interruption_.get_token();
    }

private:
    mutable std::mutex mutex_;
    std::condition_variable filled_;
    std::deque<Call> calls_;
    std::stop_source interruption_;
};

} // namespace parlor::app
