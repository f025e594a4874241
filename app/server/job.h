#pragma once

#include "app/server/api_error.h"
#include "app/server/reply.h"
#include "app/server/request.h"

#include <condition_variable>
#include <deque>
#include <mutex>

/// How requests cross from the threads that talk to clients to the one that runs the engine.
namespace parlor::server {

/// One request, and what has been made of it that its client has yet to take.
class Job {
public:
    struct News {
        std::optional<std::string>
            model; ///< Set once the reply has started, after which the request cannot be refused.
        Piece piece;
        std::optional<Ending> ending;
        std::optional<ApiError> error;
    };

    /// `modelPath` is a library model's, or empty for the one that is loaded.
    Job(Request asked, std::filesystem::path modelPath) : request(std::move(asked)), path(std::move(modelPath)) {}

    const Request request;
    const std::filesystem::path path;

    /// Whether the loaded model is the one to answer.
    bool isFor(const ModelInfo& loaded) const;

    void start(const std::string& model);
    void add(const Piece& piece, const std::optional<Ending>& ending);
    void fail(const ApiError& error);
    std::stop_token stopToken() const { return stop_.get_token(); }

    /// Waits for the end or, in a stream, for anything new. Each piece is given once.
    News take(std::chrono::milliseconds patience);
    void abandon() { stop_.request_stop(); }

private:
    void update(const std::function<void(News&)>& change);

    std::mutex mutex_;
    std::condition_variable changed_;
    News news_;
    bool isWorthTaking_ = false;
    std::stop_source stop_;
};

/// How the user has chosen to run models.
struct RunChoices {
    Compute compute = Compute::Auto;
    SessionOptions session = {};
};

/// The jobs that wait for the engine, in the order that they came.
class JobQueue {
public:
    /// `onWork` is called from any thread when the engine's thread has something to do.
    explicit JobQueue(std::function<void()> onWork) : wake(std::move(onWork)) {}

    const std::function<void()> wake;

    /// Throws an ApiError if it is full.
    void push(std::shared_ptr<Job> job);
    /// Null if no client is waiting.
    std::shared_ptr<Job> pop();
    bool isEmpty() const;

    /// The name of the model that answers unless another is named; empty if there is none.
    std::string loadedModel() const;
    void setLoadedModel(std::string name);

    /// For a model that a request names while none is loaded.
    RunChoices choices() const;
    void setChoices(const RunChoices& choices);

private:
    void dropAbandoned();

    mutable std::mutex mutex_;
    std::deque<std::shared_ptr<Job>> jobs_;
    std::string loadedModel_;
    RunChoices choices_;
};

} // namespace parlor::server
