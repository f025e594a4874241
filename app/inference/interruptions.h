#pragma once

#include <mutex>
#include <stop_token>

namespace parlor::app {

/// Tells the engine thread's background work that a request is waiting in its event queue.
class Interruptions {
public:
    /// On any thread, before the request is posted.
    void announce() {
        const std::scoped_lock lock(mutex_);
        ++waiting_;
        source_.request_stop();
    }

    /// As the request is received.
    void arrive() {
        const std::scoped_lock lock(mutex_);
        if (--waiting_ == 0)
            source_ = {};
    }

    std::stop_token token() {
        const std::scoped_lock lock(mutex_);
        return source_.get_token();
    }

private:
    std::mutex mutex_;
    std::stop_source source_;
    int waiting_ = 0;
};

} // namespace parlor::app
