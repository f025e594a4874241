#include "app/server/job.h"

#include "app/server/request_limits.h"

#include <fmt/core.h>

#include <utility>

namespace parlor::server {

void Job::update(const std::function<void(News&)>& change) {
    const std::lock_guard lock(mutex_);
    change(news_);
    isWorthTaking_ = request.stream || news_.ending || news_.error;
    if (isWorthTaking_)
        changed_.notify_one();
}

bool Job::isFor(const ModelInfo& loaded) const {
    std::error_code missing;
    return path.empty() || std::filesystem::equivalent(path, loaded.path, missing);
}

void Job::start(const std::string& model) {
    update([&](News& news) { news.model = model; });
}

void Job::add(const Piece& piece, const std::optional<Ending>& ending) {
    if (piece.isEmpty() && !ending)
        return;
    update([&](News& news) {
        news.piece.append(piece);
        news.ending = ending;
    });
}

void Job::fail(const ApiError& error) {
    update([&](News& news) { news.error = error; });
}

Job::News Job::take(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, patience, [this] { return isWorthTaking_; });
    isWorthTaking_ = false;
    return {news_.model, std::exchange(news_.piece, {}), news_.ending, news_.error};
}

void JobQueue::push(std::shared_ptr<Job> job) {
    {
        const std::lock_guard lock(mutex_);
        dropAbandoned();
        if (jobs_.size() >= limits::waitingRequests)
            throw ApiError(503, fmt::format("{} requests are waiting already. Try again soon.", jobs_.size()),
                           "queue_full");
        jobs_.push_back(std::move(job));
    }
    wake();
}

std::shared_ptr<Job> JobQueue::pop() {
    const std::lock_guard lock(mutex_);
    dropAbandoned();
    if (jobs_.empty())
        return nullptr;
    std::shared_ptr<Job> job = std::move(jobs_.front());
    jobs_.pop_front();
    return job;
}

bool JobQueue::isEmpty() const {
    const std::lock_guard lock(mutex_);
    return jobs_.empty();
}

void JobQueue::dropAbandoned() {
    std::erase_if(jobs_, [](const auto& job) { return job->stopToken().stop_requested(); });
}

std::string JobQueue::loadedModel() const {
    const std::lock_guard lock(mutex_);
    return loadedModel_;
}

void JobQueue::setLoadedModel(std::string name) {
    const std::lock_guard lock(mutex_);
    loadedModel_ = std::move(name);
}

RunChoices JobQueue::choices() const {
    const std::lock_guard lock(mutex_);
    return choices_;
}

void JobQueue::setChoices(const RunChoices& choices) {
    const std::lock_guard lock(mutex_);
    choices_ = choices;
}

} // namespace parlor::server
