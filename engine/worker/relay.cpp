#include "engine/worker/relay.h"

#include "engine/cluster/launch.h"

namespace parlor::worker {
namespace {

using namespace std::chrono_literals;

constexpr auto longestWait = 100ms;
constexpr auto relayBeatPeriod = 500ms;
constexpr int beatsUntilCutOff = 30;

/// A link's message is an IPv4 packet, a command behind this mark, or empty for a beat. The first is the greeting.
constexpr char commandMark = '$';
constexpr const char* greeting = "parlor-worker has joined.";

/// The machine that an IPv4 packet is for, by the last number of its address.
std::optional<std::size_t> destinationOf(std::string_view packet) {
    constexpr std::size_t headerBytes = 20;
    if (packet.size() < headerBytes || packet.front() >> 4 != 4)
        return std::nullopt;
    return static_cast<unsigned char>(packet[headerBytes - 1]) - std::size_t{1};
}

} // namespace

Relay::Relay(std::size_t machine, std::list<LocalSocket> links) : machine_(machine), links_(std::move(links)) {
    if (!links_.empty())
        tunnel_.emplace(cluster::privateAddress(machine));
    for (LocalSocket& link : links_) {
        if (machine == 0)
            link.skipPast(greeting);
        else
            link.send(greeting);
    }
}

void Relay::work(std::vector<Awaited> events) {
    if (tunnel_)
        events.push_back({tunnel_->descriptor()});
    for (const LocalSocket& link : links_)
        link.listAwaited(events);
    waitForAny(events, longestWait);

    // These loops and the queues need no limit, since TCP sends only a window's worth before it waits for an answer.
    while (const std::optional<std::string_view> packet = tunnel_ ? tunnel_->take() : std::nullopt)
        route(*packet);
    for (LocalSocket& link : links_) {
        while (const std::optional<std::string> message = link.receive()) {
            missedBeats_ = 0;
            if (message->starts_with(commandMark))
                command_ = message->substr(1);
            else
                route(*message);
        }
    }
    if (Clock::now() - lastBeat_ >= relayBeatPeriod)
        beat();
}

void Relay::sendCommand(std::size_t machine, const std::string& command) {
    if (LocalSocket* link = linkTo(machine))
        link->send(commandMark + command);
}

bool Relay::isCutOff() const {
    return missedBeats_ >= beatsUntilCutOff;
}

LocalSocket* Relay::linkTo(std::size_t machine) {
    if (machine_ != 0)
        return &links_.front();
    return machine >= 1 && machine <= links_.size() ? &*std::next(links_.begin(), machine - 1) : nullptr;
}

void Relay::route(std::string_view packet) {
    const std::optional<std::size_t> machine = destinationOf(packet);
    if (!machine || !tunnel_)
        return;
    if (*machine == machine_)
        tunnel_->deliver(packet);
    else if (LocalSocket* link = linkTo(*machine))
        link->send(packet);
}

void Relay::beat() {
    lastBeat_ = Clock::now();
    if (machine_ != 0)
        ++missedBeats_;
    else
        for (LocalSocket& link : links_)
            link.send({});
}

} // namespace parlor::worker
