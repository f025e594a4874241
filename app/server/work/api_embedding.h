#pragma once

#include "app/scheduler/models.h"
#include "app/server/ticket.h"

namespace parlor::server {

/// A request to embed or to rank texts. It holds no model between its steps, and so outlasts any change of one.
class ApiEmbedding {
public:
    explicit ApiEmbedding(std::shared_ptr<Ticket> ticket) : ticket_(std::move(ticket)) {}

    bool isOver() const { return hasEnded_ || ticket_->stopToken().stop_requested(); }
    /// Reads a few of the texts. If it is interrupted, the next step reads those again.
    void step(app::Models& models, const std::stop_token& interruption);

private:
    void readSome(Embedder& embedder, const std::stop_token& stop);

    std::shared_ptr<Ticket> ticket_;
    std::vector<Embedding> results_;
    bool hasReloaded_ = false;
    bool hasEnded_ = false;
};

} // namespace parlor::server
