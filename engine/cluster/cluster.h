#pragma once

#include "engine/base/error.h"
#include "engine/base/system/linux/local_socket.h"
#include "engine/cluster/messages.h"

#include <functional>
#include <memory>
#include <span>
#include <stop_token>

namespace parlor::cluster {

class Processes;

/// Parlor's end of a spread model: its children, and a socket to the first rank. One rank's death ends them all, so
/// Parlor is no rank itself. Once a call has thrown HostLost, the ranks are gone and each later call throws the same.
class Cluster {
public:
    /// Checks the hosts, starts the ranks, and waits until each has loaded its share. Throws Cancelled on request.
    Cluster(const std::vector<std::string>& hosts, const Weights& weights, Load load,
            const std::function<void(double)>& onProgress, const std::stop_token& stop);
    ~Cluster();
    Cluster(const Cluster&) = delete;
    Cluster& operator=(const Cluster&) = delete;

    const std::vector<Share>& shares() const { return shares_; }
    /// The size of the largest cache whose layers would each fit on their host.
    std::uint64_t roomForCache() const;

    std::uint64_t openSequence() { return ++lastSequence_; }
    void closeSequence(std::uint64_t sequence);

    /// Waits until the ranks can take another batch. Returns false if it was stopped.
    bool awaitRoom(const std::stop_token& stop);
    /// Sends a batch, and waits only if it wants logits. Returns false if that wait was stopped; the ranks then finish
    /// the batch unheeded.
    bool read(Read batch, std::span<float> logits, const std::stop_token& stop);
    /// Waits for every batch.
    void finish();
    /// Takes in what has come, without waiting.
    void check();

private:
    void start(const std::string& worker, const std::stop_token& stop);
    bool waitUntil(const std::function<bool()>& condition, const std::stop_token& stop);
    void take(Message message);
    [[noreturn]] void giveUp(const std::string& reason);

    std::vector<Share> shares_;
    std::unique_ptr<Processes> processes_;
    std::unique_ptr<LocalSocket> socket_; ///< Null once it has failed.
    std::string failure_;
    std::chrono::steady_clock::duration silence_ = {}; ///< Spent waiting since the first rank's last word.
    std::vector<Loading> loading_;
    std::uint64_t lastSequence_ = 0;
    std::uint64_t sent_ = 0;
    std::uint64_t answered_ = 0;
    Done newest_; ///< The answer to the batch that was sent last, once it has come.
};

} // namespace parlor::cluster
