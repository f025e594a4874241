#include "app/worker/mpi_peers.h"

#include "engine/base/fail.h"

#include <algorithm>

namespace parlor::worker {

MpiPeers::MpiPeers() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
}

bool MpiPeers::Transfer::isDone() {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
}

void MpiPeers::send(std::size_t to, Channel channel, std::string bytes) {
    if (!std::in_range<int>(bytes.size()))
        fail("A batch is too large for MPI. Choose a smaller one.");
    Transfer& transfer = outgoing_.emplace_back(Transfer{channel, std::move(bytes)});
    MPI_Isend(transfer.bytes.data(), static_cast<int>(transfer.bytes.size()), MPI_BYTE, static_cast<int>(to), channel,
              MPI_COMM_WORLD, &transfer.request);
}

std::optional<std::string> MpiPeers::receive(Channel channel) {
    std::optional<Transfer>& transfer = incoming_[channel];
    if (!transfer) {
        int found = 0;
        MPI_Message message{};
        MPI_Status status{};
        MPI_Improbe(MPI_ANY_SOURCE, channel, MPI_COMM_WORLD, &found, &message, &status);
        if (found == 0)
            return std::nullopt;
        int count = 0;
        MPI_Get_count(&status, MPI_BYTE, &count);
        transfer = {channel, std::string(count, '\0')};
        MPI_Imrecv(transfer->bytes.data(), count, MPI_BYTE, &message, &transfer->request);
    }
    if (!transfer->isDone())
        return std::nullopt;
    std::string bytes = std::move(transfer->bytes);
    transfer.reset();
    return bytes;
}

bool MpiPeers::isTransferring() {
    outgoing_.remove_if([](Transfer& transfer) { return transfer.isDone(); });
    return incoming_[Work] || std::ranges::count(outgoing_, Work, &Transfer::channel) > 0;
}

} // namespace parlor::worker
