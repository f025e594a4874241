#include "app/server/ticket.h"

#include <utility>

namespace parlor::server {

Ticket::Ticket(Request asked, std::filesystem::path modelPath)
    : request(std::move(asked)), path(std::move(modelPath)), progress_{request.job}, unfinished_(request.choices()) {
    news_.replies.resize(request.choices());
}

void Ticket::update(const std::function<void()>& change) {
    const std::lock_guard lock(mutex_);
    change();
    isWorthTaking_ = request.stream || news_.isDone || news_.error;
    if (isWorthTaking_)
        changed_.notify_one();
}

bool Ticket::isFor(const ModelInfo& loaded) const {
    std::error_code missing;
    return path.empty() || std::filesystem::equivalent(path, loaded.path, missing);
}

void Ticket::start(const Start& start) {
    update([&] {
        if (news_.start)
            return;
        news_.start = start;
        progress_.model = start.model;
        progress_.stage = Progress::Stage::Reading;
    });
}

void Ticket::noteReading(int read, int toRead) {
    const std::lock_guard lock(mutex_);
    progress_.read = read;
    progress_.toRead = toRead;
}

void Ticket::add(std::size_t choice, Reply later, bool hasToken) {
    if (hasToken) {
        const std::lock_guard lock(mutex_);
        progress_.stage = Progress::Stage::Writing;
        ++progress_.written;
    }
    if (later.isEmpty())
        return;
    update([&] {
        news_.isDone = later.ending && --unfinished_ == 0;
        news_.replies.at(choice).append(std::move(later));
    });
}

void Ticket::finish(std::vector<Embedding> embeddings) {
    update([&] {
        news_.embeddings = std::move(embeddings);
        news_.isDone = true;
    });
}

void Ticket::fail(const ApiError& error) {
    update([&] { news_.error = news_.error.value_or(error); });
    stop_.request_stop();
}

std::optional<Progress> Ticket::progress() {
    const std::lock_guard lock(mutex_);
    return news_.isDone || stop_.stop_requested() ? std::nullopt : std::optional(progress_);
}

Ticket::News Ticket::take(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, patience, [this] { return isWorthTaking_; });
    isWorthTaking_ = false;
    return {news_.start, std::exchange(news_.replies, std::vector<Reply>(request.choices())),
            std::exchange(news_.embeddings, {}), news_.isDone, news_.error};
}

} // namespace parlor::server
