#pragma once

#include "app/server/runner.h"

namespace parlor::app {

class EngineWorker;

/// The API's requests as work for the engine thread: one job, after the window's replies and before background work,
/// for as long as any request waits.
class ApiService {
public:
    explicit ApiService(EngineWorker& worker);

    /// For any thread.
    server::JobQueue& queue() { return queue_; }

    /// Call it before the engine is destroyed. It also frees all the memory that requests have taken.
    void release();
    /// Call it after a change of model, which has abandoned every job.
    void resume();

    bool isIdle() const { return runner_.isIdle(); }
    /// Whether a request has loaded a model of its own.
    bool hasGuest() const { return runner_.hasGuest(); }

private:
    class Stepper;

    void schedule();
    /// Returns whether there is more to do.
    bool step();
    /// Throws if the window's model is wanted, and cannot be woken.
    void prepareFor(const server::Job& job);

    EngineWorker& worker_;
    server::JobQueue queue_;
    server::Runner runner_{queue_};
    std::optional<server::ModelFiles> files_; ///< The window's model's, as it was loaded or put to sleep.
    bool isScheduled_ = false;
};

} // namespace parlor::app
