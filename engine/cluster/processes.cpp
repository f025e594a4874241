#include "engine/cluster/processes.h"

#include "engine/base/system/linux/local_socket.h"
#include "engine/cluster/launch.h"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace parlor::cluster {

using namespace std::chrono_literals;

Processes::Processes(const std::vector<Share>& shares, const std::string& worker, int socket) : shares_(shares) {
    const std::vector<std::string> machines = machinesOf(shares);
    std::vector<int> descriptors{socket, ChildProcess::usual, ChildProcess::usual};
    std::list<SocketPair> ends;
    // SSH is started from here, since the leader leaves the real network.
    for (std::size_t machine = 1; machine < machines.size(); ++machine) {
        const SocketPair& link = ends.emplace_back();
        links_.emplace_back(machines[machine],
                            commandOn(machines[machine], {worker, "--join", std::to_string(machine)}), link.far());
        descriptors.push_back(link.near());
    }
    std::vector<std::string> command{worker, "--lead"};
    for (const Share& share : shares)
        command.push_back(privateAddress(std::ranges::find(machines, share.host) - machines.begin()));
    leader_ = std::make_unique<ChildProcess>(commandOn(machines.front(), command), descriptors);
}

/// One that the leader has closed ends well.
const Processes::Link* Processes::brokenLink() {
    for (Link& link : links_)
        if (link.ssh.wait(0s).value_or(0) != 0)
            return &link;
    return nullptr;
}

bool Processes::haveEnded() {
    return brokenLink() != nullptr || leader_->wait(0s).has_value();
}

std::string Processes::explainStart() {
    if (const Link* link = brokenLink())
        return fmt::format("The worker on {} could not start. {}", link->host, gist(link->ssh.output()));
    return fmt::format("Open MPI could not start on {}. Check that the hosts have the same version of it. {}",
                       namesOf(shares_), gist(leader_->output()));
}

std::string Processes::explainEnd() {
    if (const Link* link = brokenLink()) {
        spdlog::info("ssh said: {}", link->ssh.output());
        return fmt::format("The host {} was lost: the connection to it has ended.", link->host);
    }
    leader_->wait(3s);
    const std::string output = leader_->output();
    spdlog::info("mpirun said: {}", output);
    if (const auto host = hostBlamedIn(output, shares_))
        return fmt::format("The host {} was lost: its worker has ended.", *host);
    return fmt::format("The workers on {} have ended. {}", namesOf(shares_), gist(output));
}

void Processes::end() {
    leader_.reset();
    const auto deadline = std::chrono::steady_clock::now() + 2s;
    for (Link& link : links_)
        link.ssh.wait(std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now()));
}

} // namespace parlor::cluster
