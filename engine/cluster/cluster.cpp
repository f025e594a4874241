#include "engine/cluster/cluster.h"

#include "engine/cluster/host_names.h"
#include "engine/cluster/launch.h"
#include "engine/cluster/processes.h"
#include "engine/cluster/survey.h"

#include <fmt/format.h>

#include <algorithm>

namespace parlor::cluster {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto glance = 20ms; ///< Between two looks at a stop token.
constexpr auto longestStart = 60s;
constexpr auto longestSilence = 5s;

std::string describeSilence(const std::string& host) {
    return fmt::format("The host {} does not answer. Check that it is on, and connected to the network.", host);
}

} // namespace

Cluster::Cluster(const std::vector<std::string>& hosts, const Weights& weights, Load load,
                 const std::function<void(double)>& onProgress, const std::stop_token& stop) {
    checkHosts(hosts);
    const auto worker = requireProgram(
        "parlor-worker", "the parlor-worker package, or build Parlor with libopenmpi-dev and openmpi-bin");
    requireProgram("mpirun", "openmpi-bin");
    shares_ = ranksFor(hosts);
    double reported = 0;
    const auto report = [&](double fraction) {
        if (onProgress && fraction > reported)
            onProgress(reported = fraction);
    };
    // Copies of the model are read once to compare them, and once to load them.
    const double surveyed = machinesOf(shares_).size() > 1 ? 0.5 : 0;
    survey(shares_, worker, load.model, [&](double fraction) { report(fraction * surveyed); }, stop);
    shareOut(weights, shares_);
    start(worker, stop);

    load.shares = shares_;
    loading_.resize(shares_.size());
    socket_->send(encode(load));
    const auto isLoaded = [&] {
        report(surveyed + (1 - surveyed) * std::ranges::min(loading_, {}, &Loading::fraction).fraction);
        return std::ranges::all_of(loading_, &Loading::isDone);
    };
    if (!waitUntil(isLoaded, stop) || stop.stop_requested())
        throw Cancelled();
}

Cluster::~Cluster() {
    if (processes_)
        processes_->end();
}

void Cluster::start(const std::string& worker, const std::stop_token& stop) {
    SocketPair ends;
    processes_ = std::make_unique<Processes>(shares_, worker, ends.far());
    socket_ = ends.takeNear();
    // The first rank's first beat comes once MPI has started everywhere.
    for (auto waited = 0ms; !socket_->receive(); waited += glance) {
        if (stop.stop_requested())
            throw Cancelled();
        if (processes_->haveEnded() || waited > longestStart)
            giveUp(processes_->explainStart());
        socket_->wait(glance);
    }
}

std::uint64_t Cluster::roomForCache() const {
    std::uint64_t room = UINT64_MAX;
    for (const Share& share : shares_)
        if (share.layers.size() > 0)
            room = std::min(room, (share.freeBytes - (share.fits ? share.weightBytes : 0)) / share.layers.size());
    return room * shares_.back().layers.end;
}

void Cluster::closeSequence(std::uint64_t sequence) {
    if (socket_)
        socket_->send(encode(Close{sequence}));
}

bool Cluster::awaitRoom(const std::stop_token& stop) {
    // One batch for each rank, and one that waits, so that the first rank never does.
    return waitUntil([&] { return sent_ - answered_ <= shares_.size(); }, stop);
}

bool Cluster::read(Read batch, std::span<float> logits, const std::stop_token& stop) {
    check();
    batch.serial = ++sent_;
    socket_->send(encode(std::move(batch)));
    if (logits.empty())
        return true;
    if (!waitUntil([&] { return newest_.serial == sent_; }, stop))
        return false;
    if (newest_.numbers.size() != logits.size())
        giveUp(fmt::format("The workers on {} run another model.", namesOf(shares_)));
    std::ranges::copy(newest_.numbers, logits.begin());
    return true;
}

void Cluster::finish() {
    waitUntil([&] { return answered_ == sent_; }, {});
}

void Cluster::check() {
    if (!socket_)
        throw HostLost(failure_);
    while (const std::optional<std::string> bytes = socket_->receive())
        take(decode(*bytes));
    if (socket_->isClosed() || processes_->haveEnded())
        giveUp(processes_->explainEnd());
}

bool Cluster::waitUntil(const std::function<bool()>& condition, const std::stop_token& stop) {
    for (check(); !condition(); check()) {
        if (stop.stop_requested())
            return false;
        if (silence_ > longestSilence)
            giveUp(describeSilence(shares_.front().host));
        const auto before = Clock::now();
        socket_->wait(glance);
        // Anything longer was a pause of this process, such as Ctrl+Z, and no silence of the rank's.
        silence_ += std::min<Clock::duration>(Clock::now() - before, 2 * glance);
    }
    return true;
}

void Cluster::take(Message message) {
    silence_ = {};
    if (auto* done = std::get_if<Done>(&message)) {
        ++answered_;
        if (done->serial == sent_)
            newest_ = std::move(*done);
    } else if (const auto* loading = std::get_if<Loading>(&message)) {
        loading_.at(loading->rank) = *loading;
    } else if (const auto* failure = std::get_if<Failure>(&message)) {
        const std::string& host = shares_.at(failure->rank).host;
        giveUp(failure->reason.empty() ? describeSilence(host)
                                       : fmt::format("The host {} failed. {}", host, failure->reason));
    }
}

void Cluster::giveUp(const std::string& reason) {
    failure_ = reason;
    socket_.reset();
    processes_.reset();
    throw HostLost(failure_);
}

} // namespace parlor::cluster
