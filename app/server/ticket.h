#pragma once

#include "app/server/api_error.h"
#include "app/server/reply.h"
#include "app/server/request.h"

#include <condition_variable>
#include <mutex>

namespace parlor::server {

/// How far a request has come. It holds none of its text.
struct Progress {
    enum class Stage { Waiting, Reading, Writing };

    Job job = Job::Chat;
    Stage stage = Stage::Waiting;
    std::string model = {}; ///< Empty while it waits.
    int read = 0;           ///< Tokens of the prompt, or texts.
    int toRead = 0;
    int written = 0;
    std::chrono::steady_clock::time_point arrival = std::chrono::steady_clock::now();
};

/// One request, and what has been made of it that its client has yet to take. The client's thread and the scheduler's
/// share it.
class Ticket {
public:
    /// Of its first reply.
    struct Start {
        std::string model;
        Usage usage = {}; ///< Only the prompt's.
    };

    struct News {
        std::optional<Start> start;
        std::vector<Reply> replies;        ///< One for each choice.
        std::vector<Embedding> embeddings; ///< These come with the end. A text's rank is a vector of its one logit.
        bool isDone = false;
        std::optional<ApiError> error;
    };

    /// `modelPath` is a library model's, or empty for the one that is loaded.
    Ticket(Request asked, std::filesystem::path modelPath);

    const Request request;
    const std::filesystem::path path;

    /// Whether the loaded model is the one to answer.
    bool isFor(const ModelInfo& loaded) const;

    // For the scheduler's thread.
    void start(const Start& start);
    void noteReading(int read, int toRead);
    void add(std::size_t choice, Reply later, bool hasToken = false);
    void finish(std::vector<Embedding> embeddings);
    /// It stops the request's other choices too.
    void fail(const ApiError& error);
    std::stop_token stopToken() const { return stop_.get_token(); }

    /// Empty once it has ended, or its client has left.
    std::optional<Progress> progress();
    /// Waits for the end or, in a stream, for anything new. Each piece and each ending is given once.
    News take(std::chrono::milliseconds patience);
    void abandon() { stop_.request_stop(); }

private:
    void update(const std::function<void()>& change);

    std::mutex mutex_;
    std::condition_variable changed_;
    News news_;
    Progress progress_;
    std::size_t unfinished_;
    bool isWorthTaking_ = false;
    std::stop_source stop_;
};

} // namespace parlor::server
