#include "app/server/dispatcher.h"

#include "app/scheduler/scheduler.h"
#include "app/server/api_reply.h"
#include "app/server/request_limits.h"

#include <fmt/core.h>

namespace parlor::server {

Dispatcher::Dispatcher(app::Scheduler& scheduler, ServingOptions options)
    : scheduler_(scheduler), options_(std::make_shared<const ServingOptions>(std::move(options))) {}

void Dispatcher::submit(const std::shared_ptr<Ticket>& ticket) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(waiting_, [](const std::weak_ptr<Ticket>& earlier) {
        const auto kept = earlier.lock();
        return !kept || !kept->isWaiting();
    });
    if (waiting_.size() >= limits::waitingRequests)
        throw ApiError(503, fmt::format("{} requests are waiting already. Try again soon.", waiting_.size()),
                       "queue_full");
    waiting_.push_back(ticket);
    // The call may wait out a long load, and must not keep the request of a client that has left meanwhile.
    scheduler_.interrupt([&scheduler = scheduler_, options = options_, ticket = waiting_.back()] {
        if (const auto kept = ticket.lock())
            scheduler.add(std::make_unique<ApiReply>(scheduler, options, kept));
    });
}

std::string Dispatcher::loadedModel() const {
    return scheduler_.models().mainName();
}

} // namespace parlor::server
