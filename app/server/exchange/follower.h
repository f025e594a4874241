#pragma once

#include "app/server/exchange/writer.h"
#include "app/server/http/connection.h"

namespace parlor::server {

/// A ticket as the thread of its client follows it. The work on its replies stops when this goes.
class Follower {
public:
    /// `model` is the name for the reply, if not the model's own.
    Follower(Connection& client, std::shared_ptr<Ticket> ticket, std::string model);
    ~Follower() { ticket_->abandon(); }
    Follower(const Follower&) = delete;
    Follower& operator=(const Follower&) = delete;

    const Request& request() const { return ticket_->request; }

    /// Sends the replies, whole or as a stream, as the request asks. Throws the ApiError of one that is refused before
    /// the response has begun.
    void send(Writer& writer);

    struct Outcome {
        Ticket::Start start;
        std::vector<Embedding> embeddings;
    };
    /// For a request that has no text to send. Throws its ApiError.
    Outcome await();

private:
    /// Waits for what the response's status depends on: a whole reply's end, or a stream's start.
    void awaitStatus();
    void stream(Writer& writer);
    void takeNews();

    Connection& client_;
    std::shared_ptr<Ticket> ticket_;
    std::string model_;
    Ticket::News news_;
};

void sendJson(Connection& client, const Json& json, int status = 200);

} // namespace parlor::server
