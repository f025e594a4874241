#include "app/server/ticket.h"

#include <utility>

namespace parlor::server {

void Ticket::update(const std::function<void(News&)>& change) {
    const std::lock_guard lock(mutex_);
    change(news_);
    isWorthTaking_ = request.stream || news_.ending || news_.error;
    if (isWorthTaking_)
        changed_.notify_one();
}

bool Ticket::isFor(const ModelInfo& loaded) const {
    std::error_code missing;
    return path.empty() || std::filesystem::equivalent(path, loaded.path, missing);
}

void Ticket::start(const std::string& model) {
    update([&](News& news) { news.model = model; });
}

void Ticket::add(const Piece& piece, const std::optional<Ending>& ending) {
    if (piece.isEmpty() && !ending)
        return;
    update([&](News& news) {
        news.piece.append(piece);
        news.ending = ending;
    });
}

void Ticket::fail(const ApiError& error) {
    update([&](News& news) { news.error = error; });
}

Ticket::News Ticket::take(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, patience, [this] { return isWorthTaking_; });
    isWorthTaking_ = false;
    return {news_.model, std::exchange(news_.piece, {}), news_.ending, news_.error};
}

} // namespace parlor::server
