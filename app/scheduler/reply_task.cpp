#include "app/scheduler/reply_task.h"

namespace parlor::app {

Task::State ReplyTask::step() try {
    if (!session_)
        return start();
    const auto started = std::chrono::steady_clock::now();
    const Step made = session_->step(stop_);
    return accept(made, std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count());
} catch (const std::exception&) {
    return recover(std::current_exception());
}

} // namespace parlor::app
