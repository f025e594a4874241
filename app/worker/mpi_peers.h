#pragma once

#include "engine/worker/worker.h"

#include <mpi.h>

#include <list>

namespace parlor::worker {

/// Every call to MPI. None waits, since MPI waits by burning a core.
///
/// It never finalises MPI, which would hang once a rank is lost. mpirun takes the first exit as the end of them all.
class MpiPeers : public Peers {
public:
    MpiPeers();

    std::size_t rank() const override { return rank_; }
    std::size_t size() const override { return size_; }

    void send(std::size_t to, Channel channel, std::string bytes) override;
    std::optional<std::string> receive(Channel channel) override;
    bool isTransferring() override;

private:
    struct Transfer {
        Channel channel;
        std::string bytes;
        MPI_Request request = MPI_REQUEST_NULL;

        bool isDone();
    };

    int rank_ = 0;
    int size_ = 0;
    std::list<Transfer> outgoing_;
    std::optional<Transfer> incoming_[2];
};

} // namespace parlor::worker
