#include "app/server/exchange/follower.h"

#include <nlohmann/json.hpp>

#include <utility>

namespace parlor::server {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto betweenLooksAtClient = 50ms;
constexpr auto betweenKeepAlives = 1s;
/// How long a stream that waits for its turn keeps its status back, in case its request is refused.
constexpr auto longestSilence = 10s;

} // namespace

Follower::Follower(Connection& client, std::shared_ptr<Ticket> ticket, std::string model)
    : client_(client), ticket_(std::move(ticket)), model_(std::move(model)) {
    news_.replies.resize(request().choices());
}

void Follower::send(Writer& writer) {
    awaitStatus();
    if (request().stream)
        stream(writer);
    else
        sendJson(client_, writer.whole(news_.start.value_or(Ticket::Start()), news_.replies));
}

Follower::Outcome Follower::await() {
    awaitStatus();
    return {news_.start.value_or(Ticket::Start()), std::move(news_.embeddings)};
}

void Follower::awaitStatus() {
    const Clock::time_point deadline = Clock::now() + longestSilence;
    while (!news_.isDone && !news_.error && !(request().stream && (news_.start || Clock::now() > deadline))) {
        client_.checkClient();
        takeNews();
    }
    if (news_.error)
        throw ApiError(*news_.error);
}

void Follower::stream(Writer& writer) {
    client_.setHeader("Cache-Control", "no-cache");
    client_.setHeader("Content-Type", writer.streamType());
    client_.beginStream();
    bool hasOpened = false;
    for (Clock::time_point keepAliveDue;; takeNews()) {
        std::string events;
        if (news_.start && !std::exchange(hasOpened, true))
            events += writer.opening(*news_.start);
        for (std::size_t choice = 0; choice < news_.replies.size(); ++choice) {
            const Reply reply = std::exchange(news_.replies[choice], {});
            for (const Piece& piece : reply.pieces)
                events += writer.piece(choice, piece);
            if (reply.ending)
                events += writer.ending(choice, *reply.ending);
        }
        if (news_.error)
            events += writer.failure(*news_.error);
        if (events.empty() && Clock::now() >= keepAliveDue)
            events = writer.keepAlive();

        client_.checkClient();
        client_.stream(events);
        if (news_.isDone || news_.error) {
            client_.endStream();
            return;
        }
        keepAliveDue = events.empty() ? keepAliveDue : Clock::now() + betweenKeepAlives;
    }
}

void Follower::takeNews() {
    Ticket::News later = ticket_->take(betweenLooksAtClient);
    for (std::size_t choice = 0; choice < later.replies.size(); ++choice)
        news_.replies[choice].append(std::move(later.replies[choice]));
    later.replies = std::move(news_.replies);
    news_ = std::move(later);
    if (news_.start && !model_.empty())
        news_.start->model = model_;
}

void sendJson(Connection& client, const Json& json, int status) {
    client.setHeader("Content-Type", "application/json");
    client.respond(status, textOf(json));
}

} // namespace parlor::server
