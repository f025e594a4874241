#include "app/server/work/dispatcher.h"

#include "app/server/work/api_work.h"

#include <fmt/core.h>

namespace parlor::server {

Dispatcher::Dispatcher(app::Scheduler& scheduler, ServingOptions options)
    : scheduler_(scheduler), serving_(std::make_shared<Serving>(std::move(options))) {}

void Dispatcher::submit(const std::shared_ptr<Ticket>& ticket) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(tickets_, [](const std::weak_ptr<Ticket>& earlier) {
        const auto kept = earlier.lock();
        return !kept || !kept->progress();
    });
    if (tickets_.size() >= limits::waitingRequests + parallel())
        throw ApiError(503, fmt::format("{} requests are waiting already. Try again soon.", limits::waitingRequests),
                       "queue_full");
    tickets_.push_back(ticket);
    // The call may wait out a long load, and must not keep the request of a client that has left meanwhile.
    const auto enqueue = [&scheduler = scheduler_, serving = serving_, weak = tickets_.back()] {
        if (const auto kept = weak.lock())
            ApiWork::enqueue(scheduler, serving, kept);
    };
    // Background work has to give way to the first request. A later one would only interrupt those before it.
    if (tickets_.size() == 1)
        scheduler_.interrupt(enqueue);
    else
        scheduler_.post(enqueue);
}

std::shared_ptr<const app::Roster> Dispatcher::roster() const {
    return scheduler_.models().roster();
}

std::vector<Progress> Dispatcher::requests() {
    const std::scoped_lock lock(mutex_);
    std::vector<Progress> requests;
    for (const std::weak_ptr<Ticket>& ticket : tickets_)
        if (const auto kept = ticket.lock())
            if (auto progress = kept->progress())
                requests.push_back(std::move(*progress));
    return requests;
}

Totals Dispatcher::totals() const {
    const std::scoped_lock lock(serving_->totalsMutex);
    return serving_->totals;
}

} // namespace parlor::server
