#pragma once

#include "engine/base/system/linux/local_socket.h"
#include "engine/worker/stage_thread.h"
#include "engine/worker/worker.h"

namespace parlor::worker {

/// Moves messages between this process's stage, the other ranks and, on the first rank, Parlor.
///
/// MPI does not notice a pulled cable, so the ranks form a ring in which each hears a beat from the one before.
class Rank {
public:
    explicit Rank(Peers& peers);

    /// Returns once Parlor has closed its socket, or the ring has long been broken.
    void serve();

private:
    using Clock = std::chrono::steady_clock;

    void route(std::size_t rank, cluster::Message message);
    void receive();
    void beat();
    std::chrono::microseconds nap();

    Peers& peers_;
    std::optional<LocalSocket> parlor_;
    StageThread stage_{peers_.rank()};
    Clock::time_point lastWork_ = Clock::now();
    Clock::time_point lastBeat_;
    bool wasMoving_ = false;
    int missedBeats_ = 0; ///< Counted in this rank's own, so that its being paused is not taken for silence.
};

} // namespace parlor::worker
