#pragma once

#include <QCoro/QCoroTask>

#include <chrono>
#include <functional>
#include <stop_token>

namespace parlor::app::mcp {

/// Wakes the one coroutine that waits for it. That goes on from the event loop, and so never inside whoever rang.
class Bell {
public:
    /// Until it is rung, the time is up, or the stop comes from any thread. An earlier ring does not count.
    QCoro::Task<> wait(std::chrono::milliseconds most, std::stop_token stop = {});
    void ring() const;

private:
    std::function<void()> wake_;
};

} // namespace parlor::app::mcp
