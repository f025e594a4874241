#pragma once

#include "app/server/job.h"
#include "app/server/models.h"
#include "app/server/reply_filter.h"

namespace parlor::server {

/// Answers a queue's jobs, a step at a time, on the thread that runs the engine. That thread may do anything else
/// between two steps.
class Runner {
public:
    explicit Runner(JobQueue& queue) : queue_(queue) {}

    /// The model that answers unless a request names another; null for none. Call it before the last one is destroyed.
    /// It fails the reply under way, and frees the API's caches and any model that a request has loaded.
    void setModel(Engine* engine, Setup setup = {});

    /// Applies from the next request.
    void setSpeculate(bool speculate) { setup_.speculate = speculate; }

    bool isIdle() const { return !job_ && queue_.isEmpty(); }

    /// Starts a reply, reads one batch or makes one token. Returns false if there is nothing to do until the queue
    /// wakes this thread.
    bool step();

private:
    /// Null while the job's model loads.
    ServedModel* modelFor(const Job& job);
    void start(ServedModel& model);
    void advance();
    void failJob(const ApiError& error);
    void dropJob();

    JobQueue& queue_;
    Setup setup_;
    std::optional<ServedModel> loaded_;
    std::optional<GuestModel> guest_;
    std::shared_ptr<Job> job_;
    Session* session_ = nullptr; ///< Like the filter, set once the job has started.
    std::optional<ReplyFilter> filter_;
    Sampling sampling_;
};

} // namespace parlor::server
