#pragma once

#include "app/scheduler/inbox.h"
#include "app/scheduler/models.h"
#include "app/scheduler/task.h"

#include <atomic>
#include <list>

namespace parlor::app {

/// Shares the engine among the tasks of one program, a step at a time. It belongs to the thread that calls turn();
/// other threads reach it through post() and interrupt().
class Scheduler {
public:
    struct Policy {
        bool speculate = true;
        std::chrono::milliseconds sleepAfter = {}; ///< The idle time after which the models are freed; 0 is never.
    };
    using Filter = std::function<bool(const Task&)>;

    explicit Scheduler(MemoryProbe probe = freeMemory);

    /// Has `call` run before the next step.
    void post(Inbox::Call call) { inbox_.put(std::move(call), false); }
    /// Likewise, and cuts short the step of any background task.
    void interrupt(Inbox::Call call) { inbox_.put(std::move(call), true); }
    /// The token with which a background task's step gives way to interrupt().
    std::stop_token interruption() const { return inbox_.interruption(); }

    /// Runs the posted calls, and then one step of the most urgent task. If there is neither, it waits up to `patience`
    /// for a call and returns false.
    bool turn(std::chrono::milliseconds patience = {});

    /// Tasks of one priority run one after another, in the order that they were added.
    void add(std::unique_ptr<Task> task);
    /// Null if none matches.
    Task* find(const Filter& which) const;
    /// `which` must not match a task in the middle of its step.
    void abandon(const Filter& which);

    /// Whether a task is taking the cores. Any thread may ask.
    bool isBusy() const { return isBusy_; }

    Models& models() { return models_; }

    const Policy& policy() const { return policy_; }
    void setPolicy(const Policy& policy);

private:
    using Clock = std::chrono::steady_clock;
    using Tasks = std::list<std::unique_ptr<Task>>;

    bool runCalls();
    bool stepMostUrgent();
    Task::State step(Tasks::iterator task);
    /// These two return when they next have something to do.
    Clock::time_point watchHosts();
    Clock::time_point rest();

    Inbox inbox_; ///< First, since a model that is loading posts to it until it is destroyed.
    Models models_;
    Tasks tasks_; ///< Most urgent first. They hold sessions, and so must be destroyed before the models.
    Policy policy_;
    std::atomic<bool> isBusy_ = false;
    Clock::time_point idleSince_ = Clock::now();
    Clock::time_point nextLookAtHosts_;
};

} // namespace parlor::app
