#pragma once

#include "engine/cluster/messages.h"

#include <condition_variable>
#include <deque>
#include <thread>

namespace parlor::worker {

/// Runs a rank's ShareRunner on a thread of its own, so that messages keep moving while it loads and computes.
class StageThread {
public:
    struct Letter {
        std::size_t rank;
        cluster::Message message;
    };

    explicit StageThread(std::size_t rank);

    void give(cluster::Message message);
    bool isBusy();
    /// What the stage wants sent. Waits for some, but no longer than `patience`.
    std::vector<Letter> collect(std::chrono::microseconds patience);

private:
    void run(const std::stop_token& stop);
    std::optional<cluster::Message> next(const std::stop_token& stop);
    void send(std::size_t rank, cluster::Message message);

    std::size_t rank_;
    std::mutex mutex_;
    std::condition_variable_any given_;
    std::condition_variable sent_;
    std::deque<cluster::Message> inbox_;
    std::vector<Letter> outbox_;
    bool isWorking_ = false;
    std::jthread thread_;
};

} // namespace parlor::worker
