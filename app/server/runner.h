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

    /// Applies from the next request, and to the caches and models that are made from now on.
    void setSetup(Setup setup) { setup_ = std::move(setup); }

    /// The model that answers unless a request names another. Call release() before it is destroyed or replaced.
    void setModel(Engine& engine, ModelFiles files) { loaded_.emplace(engine, std::move(files), setup_.session); }

    /// Forgets that model, fails the reply under way, and frees the API's caches and any model that a request loaded.
    void release();

    bool hasModel() const { return loaded_.has_value(); }
    bool hasGuest() const { return guest_.has_value(); }
    bool isIdle() const { return !job_ && queue_.isEmpty(); }
    bool isReplying() const { return session_ != nullptr; }

    /// The job under way, or else the queue's next. Null if there is none.
    const Job* takeJob();

    /// Starts the reply to the job that was taken, reads one batch or makes one token. Returns false if there is
    /// nothing to do until the queue wakes this thread. If the file of setModel()'s model has changed, or was
    /// replaced before the job began, it throws FileChanged: load the model again. The job waits for that, unless some
    /// of its reply has been given.
    bool step();

    /// Fails the job that was taken, as its model could not be loaded.
    void refuse(const std::string& reason);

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
    bool hasGivenSome_ = false;
    std::string change_; ///< What became of the model's file, if the job has been started again.
};

} // namespace parlor::server
