#pragma once

#include <cstdint>
#include <optional>

namespace parlor::app {

/// Most urgent first. From Restoring on it is background work, which heeds Scheduler::interruption().
enum class Priority { User, Api, Restoring, ReadingAhead, Saving, Titling, Trial };

/// Some work for the scheduler. Between two of its steps, more urgent work may run for any length of time.
class Task {
public:
    enum class State {
        Going,
        /// It cannot go on until another thread posts a call. Meanwhile it holds back only the tasks of its priority.
        Waiting,
        Done,
    };

    /// `chatId` names the chat whose cache it works on.
    explicit Task(Priority priority, std::optional<std::int64_t> chatId = {}) : priority_(priority), chatId_(chatId) {}
    virtual ~Task() = default;
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;

    Priority priority() const { return priority_; }
    std::optional<std::int64_t> chatId() const { return chatId_; }

    /// Does about one batch's worth. An exception ends the task and is logged; FileChanged also has the main model
    /// loaded again when it is next needed.
    virtual State step() = 0;

    /// A task that nobody wants any more is abandoned without waiting for its turn.
    virtual bool isWanted() const { return true; }
    /// Whether it holds no session and suits any model, so that a change of model need not abandon it.
    virtual bool outlivesModel() const { return false; }
    /// Called in place of its next step, just before it is destroyed.
    virtual void abandon() {}

private:
    Priority priority_;
    std::optional<std::int64_t> chatId_;
};

} // namespace parlor::app
