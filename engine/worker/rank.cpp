#include "engine/worker/rank.h"

#include "engine/worker/private_network.h"

#include <algorithm>
#include <utility>

namespace parlor::worker {
namespace {

using namespace std::chrono_literals;

constexpr auto beatPeriod = 500ms;
constexpr int beatsUntilReported = 10;
constexpr int beatsUntilAlone = 30;

} // namespace

Rank::Rank(Peers& peers) : peers_(peers) {
    if (peers_.rank() == 0)
        parlor_.emplace(takeSocketToParlor());
}

void Rank::serve() {
    while (parlor_ ? !parlor_->isClosed() : missedBeats_ < beatsUntilAlone) {
        for (StageThread::Letter& letter : stage_.collect(nap()))
            route(letter.rank, std::move(letter.message));
        receive();
        if (Clock::now() - lastBeat_ >= beatPeriod)
            beat();
    }
}

void Rank::route(std::size_t rank, cluster::Message message) {
    lastWork_ = Clock::now();
    if (rank != peers_.rank())
        peers_.send(rank, Peers::Work, encode(message));
    else if (parlor_ && isAnswer(message))
        parlor_->send(encode(message));
    else
        stage_.give(std::move(message));
}

void Rank::receive() {
    while (peers_.receive(Peers::Beats))
        missedBeats_ = 0;
    while (const auto bytes = peers_.receive(Peers::Work))
        route(peers_.rank(), cluster::decode(*bytes));
    while (const auto bytes = parlor_ ? parlor_->receive() : std::nullopt)
        route(0, cluster::decode(*bytes));
}

void Rank::beat() {
    lastBeat_ = Clock::now();
    peers_.send((peers_.rank() + 1) % peers_.size(), Peers::Beats, {});
    if (parlor_ && !parlor_->isSending())
        parlor_->send(encode(cluster::Beat()));
    if (++missedBeats_ == beatsUntilReported)
        route(0, cluster::Failure{(peers_.rank() + peers_.size() - 1) % peers_.size()});
}

/// How long to sleep: a small share of the time since the last work, so that a reply loses little and an idle rank
/// seldom wakes.
std::chrono::microseconds Rank::nap() {
    constexpr std::chrono::microseconds shortest = 100us;
    constexpr std::chrono::microseconds longest = 20ms;
    const bool isMoving = peers_.isTransferring() || (parlor_ && parlor_->isSending());
    // A large message comes in many pieces, and none should wait for the long nap of a rank that was idle.
    if (!std::exchange(wasMoving_, isMoving) && isMoving)
        lastWork_ = Clock::now();
    if (!isMoving && stage_.isBusy())
        return longest / 4;
    return std::clamp(std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - lastWork_) / 256, shortest,
                      longest);
}

} // namespace parlor::worker
