#pragma once

#include <mpi.h>

#include <list>
#include <optional>
#include <string>

namespace parlor::worker {

/// Every call to MPI. None waits, since MPI waits by burning a core, and transfers move only while it is called.
///
/// It never finalises MPI, which would hang once a rank is lost. mpirun takes the first exit as the end of them all.
class Peers {
public:
    /// Each keeps its order, and a beat never waits behind a batch.
    enum Channel { Work, Beats };

    Peers();

    std::size_t rank() const { return rank_; }
    std::size_t size() const { return size_; }

    void send(std::size_t to, Channel channel, std::string bytes);
    std::optional<std::string> receive(Channel channel);
    /// Whether work is on its way in or out.
    bool isTransferring();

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
