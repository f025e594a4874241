#pragma once

#include "app/scheduler/model_setup.h"
#include "app/server/request_limits.h"
#include "app/server/ticket.h"

#include <atomic>

namespace parlor::app {
class Scheduler;
}

namespace parlor::server {

/// What the program that serves adds to every request.
struct ServingOptions {
    std::string templateSource = {}; ///< In place of the main model's own.
    /// The sampling where a request gives none. Without this, it is the model's recommended one.
    std::function<Sampling(const ModelInfo&)> sampling = nullptr;
    /// They answer unless a request names another.
    std::vector<EmbedderInfo> embedders = {};

    Sampling samplingFor(const ModelInfo& model) const { return sampling ? sampling(model) : model.recommended; }
};

/// Of the replies that have ended.
struct Totals {
    double readingSeconds = 0;
    double writingSeconds = 0;
    std::uint64_t readTokens = 0;
    std::uint64_t cachedTokens = 0;
    std::uint64_t replyTokens = 0;
    std::uint64_t steps = 0;
    std::uint64_t repliesInSteps = 0;
};

/// What the threads of the clients share with the work on the scheduler's, which may outlive the Dispatcher.
struct Serving {
    explicit Serving(ServingOptions given) : options(std::move(given)) {}

    const ServingOptions options;
    std::atomic<int> parallel = limits::usualParallel;
    std::mutex totalsMutex;
    Totals totals;
};

/// Hands requests to the scheduler, from the threads that talk to clients.
class Dispatcher {
public:
    explicit Dispatcher(app::Scheduler& scheduler, ServingOptions options = {});

    /// The caller must keep the ticket for as long as it wants the reply. Throws an ApiError if too many are waiting.
    void submit(const std::shared_ptr<Ticket>& ticket);

    /// The most replies that are made at once. Fewer are where memory is short.
    int parallel() const { return serving_->parallel; }
    void setParallel(int replies) { serving_->parallel = replies; }

    const ServingOptions& options() const { return serving_->options; }
    std::shared_ptr<const app::Roster> roster() const;
    /// In the order that they came.
    std::vector<Progress> requests();
    Totals totals() const;

private:
    app::Scheduler& scheduler_;
    std::shared_ptr<Serving> serving_;
    std::mutex mutex_;
    std::vector<std::weak_ptr<Ticket>> tickets_;
};

} // namespace parlor::server
