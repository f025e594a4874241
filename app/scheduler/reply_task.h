#pragma once

#include "app/scheduler/task.h"
#include "engine/session/session.h"

#include <exception>

namespace parlor::app {

/// A reply for the window or the terminal. Only this class steps the reply's session; a subclass says how the reply
/// starts, and where each step goes.
class ReplyTask : public Task {
public:
    State step() final;

protected:
    ReplyTask(Priority priority, std::stop_token stop, std::optional<std::int64_t> chatId = {})
        : Task(priority, chatId), stop_(std::move(stop)) {}

    /// Takes the place of each step until it has set `session_` to one whose reply is under way.
    virtual State start() = 0;
    /// Receives what the session made, and how long that took.
    virtual State accept(const Step& made, double seconds) = 0;
    /// Receives whatever the session or the other two have thrown.
    virtual State recover(const std::exception_ptr& error) = 0;

    const std::stop_token stop_;
    std::shared_ptr<Session> session_;
};

} // namespace parlor::app
