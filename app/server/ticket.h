#pragma once

#include "app/server/api_error.h"
#include "app/server/reply.h"
#include "app/server/request.h"

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace parlor::server {

/// One request, and what has been made of it that its client has yet to take. The client's thread and the scheduler's
/// share it.
class Ticket {
public:
    struct News {
        /// Set once the reply has started, after which the request cannot be refused.
        std::optional<std::string> model;
        Piece piece;
        std::optional<Ending> ending;
        std::optional<ApiError> error;
    };

    /// `modelPath` is a library model's, or empty for the one that is loaded.
    Ticket(Request asked, std::filesystem::path modelPath) : request(std::move(asked)), path(std::move(modelPath)) {}

    const Request request;
    const std::filesystem::path path;

    /// Whether the loaded model is the one to answer.
    bool isFor(const ModelInfo& loaded) const;

    // For the scheduler's thread.
    void leaveQueue() { hasHadTurn_ = true; }
    void start(const std::string& model);
    void add(const Piece& piece, const std::optional<Ending>& ending);
    void fail(const ApiError& error);
    std::stop_token stopToken() const { return stop_.get_token(); }

    bool isWaiting() const { return !hasHadTurn_ && !stop_.stop_requested(); }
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
    std::atomic<bool> hasHadTurn_ = false;
};

} // namespace parlor::server
