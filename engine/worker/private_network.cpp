#include "engine/worker/private_network.h"

#include "engine/base/fail.h"
#include "engine/base/system/linux/child_process.h"
#include "engine/base/system/linux/enclosure.h"
#include "engine/base/system/linux/surroundings.h"
#include "engine/cluster/launch.h"
#include "engine/worker/mpi_setup.h"
#include "engine/worker/relay.h"

#include <fmt/ranges.h>

#include <set>

namespace parlor::worker {
namespace {

using namespace std::chrono_literals;

constexpr int standardInput = 0;
constexpr int standardOutput = 1;
constexpr int standardError = 2;

constexpr const char* processName = "parlor-relay";
// The leader listens under these names, which no process outside its enclosure can see.
constexpr const char* forLaunches = "parlor-launch";
constexpr const char* forFirstRank = "parlor-first-rank";

std::string awaitMessage(LocalSocket& socket) {
    while (true) {
        if (std::optional<std::string> message = socket.receive())
            return std::move(*message);
        if (socket.isClosed())
            fail("A command for another host was cut short.");
        socket.wait(1s);
    }
}

void passOnLaunch(LocalSocket& caller, Relay& relay, std::size_t machines) {
    const std::string address = awaitMessage(caller);
    for (std::size_t machine = 1; machine < machines; ++machine)
        if (address == cluster::privateAddress(machine))
            return relay.sendCommand(machine, awaitMessage(caller));
    fail("mpirun asked for the unknown host {}.", address);
}

} // namespace

int lead(const std::vector<std::string>& addresses) {
    nameThisProcess(processName);
    return runEnclosed(cluster::privateAddress(0), [&] {
        const std::size_t machines = std::set(addresses.begin(), addresses.end()).size();
        std::list<LocalSocket> links;
        for (std::size_t machine = 1; machine < machines; ++machine)
            links.emplace_back(standardError + static_cast<int>(machine));
        Relay relay(0, std::move(links));
        const LocalListener launches(forLaunches);
        const LocalListener firstRank(forFirstRank);
        prepareForMpi();
        ChildProcess mpirun(mpirunCommand(addresses), {ChildProcess::usual, standardError, standardError});
        while (true) {
            relay.work({{launches.descriptor()}, {firstRank.descriptor()}});
            if (const auto caller = launches.accept())
                passOnLaunch(*caller, relay, machines);
            if (const auto caller = firstRank.accept())
                caller->handOver(standardInput);
            if (const std::optional<int> status = mpirun.wait(0s))
                return *status;
        }
    });
}

int join(std::size_t machine) {
    nameThisProcess(processName);
    return runEnclosed(cluster::privateAddress(machine), [&] {
        std::list<LocalSocket> links;
        links.emplace_back(standardInput, standardOutput);
        Relay relay(machine, std::move(links));
        prepareForMpi();
        // mpirun writes its command for the login shell.
        const char* shell = std::getenv("SHELL");
        std::optional<ChildProcess> starter;
        // The daemon detaches itself, so only a failure to start shows here. mpirun notices a later end.
        while (!relay.isDismissed()) {
            relay.work();
            if (const std::optional<std::string> command = relay.takeCommand())
                starter.emplace(std::vector<std::string>{shell != nullptr ? shell : "/bin/sh", "-c", *command});
            if (starter && starter->wait(0s).value_or(0) != 0)
                fail("Open MPI's daemon failed. Check that the hosts have the same version. {}", starter->output());
            if (relay.isCutOff())
                fail("Parlor's computer has fallen silent.");
        }
        return 0;
    });
}

void launch(const std::vector<std::string>& arguments) {
    LocalSocket leader{std::string(forLaunches)};
    leader.send(arguments.front());
    leader.send(fmt::to_string(fmt::join(arguments.begin() + 1, arguments.end(), " ")));
    while (!leader.receive() && !leader.isClosed())
        leader.wait(1s);
}

int takeSocketToParlor() {
    return LocalSocket(std::string(forFirstRank)).takeOver();
}

} // namespace parlor::worker
