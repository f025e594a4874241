#include "app/scheduler/scheduler.h"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace parlor::app {
namespace {

constexpr std::chrono::milliseconds betweenLooksAtHosts(500);
constexpr auto never = std::chrono::steady_clock::time_point::max();

} // namespace

Scheduler::Scheduler(MemoryProbe probe)
    : models_(std::move(probe),
              {.abandonAll = [this] { abandon([](const Task& task) { return !task.outlivesModel(); }); },
               .abandonApi =
                   [this] {
                       abandon(
                           [](const Task& task) { return task.priority() == Priority::Api && !task.outlivesModel(); });
                   },
               .guestLoaded = [this] { interrupt([] {}); }}) {}

bool Scheduler::turn(std::chrono::milliseconds patience) {
    const bool wasCalled = runCalls();
    const bool hadTasks = !tasks_.empty();
    abandon([](const Task& task) { return !task.isWanted(); });
    isBusy_ = !tasks_.empty();
    const bool hasWorked = stepMostUrgent() || wasCalled;
    models_.checkGpu();
    isBusy_ = hasWorked && !tasks_.empty();
    if (hasWorked || hadTasks)
        idleSince_ = Clock::now();

    const Clock::time_point alarm = std::min(watchHosts(), rest());
    if (!hasWorked)
        inbox_.waitUntil(std::min(alarm, Clock::now() + patience));
    return hasWorked;
}

void Scheduler::add(std::unique_ptr<Task> task) {
    const auto later = std::ranges::upper_bound(tasks_, task->priority(), {}, &Task::priority);
    tasks_.insert(later, std::move(task));
}

Task* Scheduler::find(const Filter& which) const {
    const auto found = std::ranges::find_if(tasks_, [&](const auto& task) { return which(*task); });
    return found != tasks_.end() ? found->get() : nullptr;
}

void Scheduler::abandon(const Filter& which) {
    // They leave the list first, because abandoning one may add another.
    std::vector<std::unique_ptr<Task>> abandoned;
    for (auto& task : tasks_)
        if (which(*task))
            abandoned.push_back(std::move(task));
    tasks_.remove(nullptr);
    for (const auto& task : abandoned)
        task->abandon();
}

void Scheduler::setPolicy(const Policy& policy) {
    policy_ = policy;
    idleSince_ = Clock::now();
}

bool Scheduler::runCalls() {
    bool wasCalled = false;
    while (const Inbox::Call call = inbox_.take()) {
        wasCalled = true;
        try {
            call();
        } catch (const std::exception& error) {
            spdlog::error("{}", error.what());
        }
    }
    return wasCalled;
}

bool Scheduler::stepMostUrgent() {
    for (auto task = tasks_.begin(); task != tasks_.end();) {
        if (step(task) != Task::State::Waiting)
            return true;
        task = std::ranges::upper_bound(tasks_, (*task)->priority(), {}, &Task::priority);
    }
    return false;
}

Task::State Scheduler::step(Tasks::iterator task) {
    bool isFileStale = false;
    try {
        if (const Task::State state = (*task)->step(); state != Task::State::Done)
            return state;
    } catch (const std::exception& error) {
        spdlog::warn("{}", error.what());
        isFileStale = dynamic_cast<const FileChanged*>(&error) != nullptr;
    }
    tasks_.erase(task);
    if (isFileStale)
        models_.sleep();
    return Task::State::Done;
}

Scheduler::Clock::time_point Scheduler::watchHosts() {
    if (!models_.isSpread())
        return never;
    if (Clock::now() >= nextLookAtHosts_) {
        nextLookAtHosts_ = Clock::now() + betweenLooksAtHosts;
        // The user's reply finds a loss by itself, and ends with its message.
        if (find([](const Task& task) { return task.priority() == Priority::User; }) == nullptr)
            models_.checkHosts();
    }
    return nextLookAtHosts_;
}

Scheduler::Clock::time_point Scheduler::rest() {
    if (!tasks_.empty())
        return never;
    models_.freeHiddenChats();
    if (policy_.sleepAfter.count() == 0 || (models_.main() == nullptr && !models_.hasGuest() && !models_.hasEmbedder()))
        return never;
    if (const Clock::time_point bedtime = idleSince_ + policy_.sleepAfter; Clock::now() < bedtime)
        return bedtime;
    spdlog::info("Unloading the idle model");
    models_.sleep();
    return never;
}

} // namespace parlor::app
