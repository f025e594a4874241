#pragma once

#include "app/server/ticket.h"

namespace parlor::app {
class Scheduler;
}

namespace parlor::server {

/// What the program that serves adds to every request.
struct ServingOptions {
    std::string templateSource = {}; ///< In place of the main model's own.
    /// The sampling where a request gives none. Without this, it is the model's recommended one.
    std::function<Sampling(const ModelInfo&)> sampling = nullptr;
};

/// Hands requests to the scheduler, from the threads that talk to clients.
class Dispatcher {
public:
    explicit Dispatcher(app::Scheduler& scheduler, ServingOptions options = {});

    /// The caller must keep the ticket for as long as it wants the reply. Throws an ApiError if too many are waiting.
    void submit(const std::shared_ptr<Ticket>& ticket);

    /// The name of the model that answers unless another is named; empty if there is none.
    std::string loadedModel() const;

private:
    app::Scheduler& scheduler_;
    std::shared_ptr<const ServingOptions> options_; ///< Shared with the tasks, which may outlive this.
    std::mutex mutex_;
    std::vector<std::weak_ptr<Ticket>> waiting_;
};

} // namespace parlor::server
