#pragma once

#include "engine/base/system/linux/local_socket.h"
#include "engine/base/system/linux/tunnel.h"

#include <list>
#include <utility>

namespace parlor::worker {

/// One machine's part of the private network: moves IP packets between its enclosure and SSH connections. The first
/// machine has a link to each other one, and passes on what those send to one another.
class Relay {
public:
    /// Must be made in an enclosure.
    Relay(std::size_t machine, std::list<LocalSocket> links);

    /// Waits for traffic or for one of `events`, but not for long, and moves what has come.
    void work(std::vector<Awaited> events = {});

    /// From the first machine, for another to run.
    void sendCommand(std::size_t machine, const std::string& command);
    std::optional<std::string> takeCommand() { return std::exchange(command_, std::nullopt); }

    /// On another machine: whether the first has closed the link, and whether it has long been silent.
    bool isDismissed() const { return links_.front().isClosed(); }
    bool isCutOff() const;

private:
    using Clock = std::chrono::steady_clock;

    LocalSocket* linkTo(std::size_t machine);
    void route(std::string_view packet);
    void beat();

    std::size_t machine_;
    std::list<LocalSocket> links_;
    std::optional<Tunnel> tunnel_; ///< A machine alone needs none.
    std::optional<std::string> command_;
    Clock::time_point lastBeat_;
    int missedBeats_ = 0; ///< Counted in this machine's own, so that its being paused is not taken for silence.
};

} // namespace parlor::worker
