#include "engine/worker/stage_thread.h"

#include "engine/cluster/share_runner.h"
#include "engine/session/back_ends.h"

namespace parlor::worker {

StageThread::StageThread(std::size_t rank) : rank_(rank), thread_([this](const std::stop_token& stop) { run(stop); }) {}

void StageThread::give(cluster::Message message) {
    const std::lock_guard lock(mutex_);
    inbox_.push_back(std::move(message));
    given_.notify_one();
}

bool StageThread::isBusy() {
    const std::lock_guard lock(mutex_);
    return isWorking_ || !inbox_.empty();
}

std::vector<StageThread::Letter> StageThread::collect(std::chrono::microseconds patience) {
    std::unique_lock lock(mutex_);
    if (outbox_.empty())
        sent_.wait_for(lock, patience);
    return std::exchange(outbox_, {});
}

void StageThread::run(const std::stop_token& stop) try {
    const std::optional<cluster::Message> first = next(stop);
    if (!first)
        return;
    const auto& load = std::get<cluster::Load>(*first);
    cluster::ShareRunner runner(rank_, load, kernelsFor(static_cast<Compute>(load.compute)),
                                std::bind_front(&StageThread::send, this), stop);
    while (std::optional<cluster::Message> message = next(stop))
        runner.handle(std::move(*message));
} catch (const std::exception& error) {
    send(0, cluster::Failure{rank_, error.what()});
}

std::optional<cluster::Message> StageThread::next(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    isWorking_ = false;
    sent_.notify_one();
    if (!given_.wait(lock, stop, [this] { return !inbox_.empty(); }))
        return std::nullopt;
    isWorking_ = true;
    cluster::Message message = std::move(inbox_.front());
    inbox_.pop_front();
    return message;
}

void StageThread::send(std::size_t rank, cluster::Message message) {
    const std::lock_guard lock(mutex_);
    outbox_.push_back({rank, std::move(message)});
    sent_.notify_one();
}

} // namespace parlor::worker
