#include "engine/cluster/survey.h"

#include "engine/cluster/failed.h"
#include "engine/cluster/host_names.h"
#include "engine/cluster/inspection.h"
#include "engine/cluster/launch.h"

#include <fmt/format.h>

#include <map>

namespace parlor::cluster {
namespace {

using namespace std::chrono_literals;

constexpr auto patience = 90s; ///< Enough to sample a model on a spinning disk.
constexpr int sshFailure = 255;

/// SSH hands its command to a shell.
std::string quoteForShell(const std::string& word) {
    std::string text = "'";
    for (const char c : word)
        text += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return text + "'";
}

std::vector<std::string> inspectionCommand(const std::string& host, const std::string& worker,
                                           const std::string& model) {
    if (isLocal(host))
        return {worker, "--inspect", model};
    std::vector<std::string> command{requireProgram("ssh", "openssh-client")};
    command.insert(command.end(), sshOptions.begin(), sshOptions.end());
    command.insert(command.end(), {"--", host, quoteForShell(worker) + " --inspect " + quoteForShell(model)});
    return command;
}

Inspection inspectionFrom(ChildProcess& process, const std::string& host, const std::string& worker) {
    const std::optional<int> status = process.wait(0s);
    if (const auto inspection = findInspection(process.output()))
        return *inspection;
    if (!status)
        throw Failed(fmt::format("{} did not answer in {} seconds.", host, patience.count()));
    if (status == sshFailure)
        throw Failed(
            fmt::format("{0} cannot be reached by SSH with a key ({1}). “ssh {0}” must work with no question asked.",
                        host, gist(process.output())));
    throw Failed(fmt::format("{} cannot run {} ({}). Install parlor-worker there, at that path.", host, worker,
                             gist(process.output())));
}

void compare(const Inspection& there, const Inspection& here, const std::string& host, const std::string& worker,
             const std::string& model) {
    if (there.release != thisRelease() || there.program != here.program)
        throw Failed(
            fmt::format("{} has another build of {}. Install the same build of Parlor on every host.", host, worker));
    if (!there.hasMpi)
        throw Failed(fmt::format("{} has no mpirun. Install openmpi-bin there.", host));
    if (!there.problem.empty())
        throw Failed(fmt::format("{} needs a copy of the model at the same path. {}", host, there.problem));
    if (there.model != here.model)
        throw Failed(fmt::format("{} has another model at {}. Copy this computer's there.", host, model));
}

} // namespace

void survey(std::vector<Share>& shares, const std::filesystem::path& worker, const std::filesystem::path& model,
            const std::stop_token& stop) {
    std::map<std::string, ChildProcess> inspectors;
    for (const Share& share : shares)
        inspectors.try_emplace(share.host, inspectionCommand(share.host, worker, model));
    const auto deadline = std::chrono::steady_clock::now() + patience;
    for (auto& [host, process] : inspectors)
        while (!process.wait(20ms) && std::chrono::steady_clock::now() < deadline)
            if (stop.stop_requested())
                throw Cancelled();

    const std::string& local = shares.front().host;
    const Inspection here = inspectionFrom(inspectors.at(local), local, worker);
    std::vector<std::string> problems;
    for (auto& [host, process] : inspectors) {
        try {
            const Inspection there = inspectionFrom(process, host, worker);
            compare(there, here, host, worker, model);
            for (Share& share : shares)
                if (share.host == host)
                    share.freeBytes = there.freeBytes / share.ranksOnHost;
        } catch (const Failed& problem) {
            problems.emplace_back(problem.what());
        }
    }
    if (!problems.empty())
        throw Failed(fmt::to_string(fmt::join(problems, "\n")));
}

} // namespace parlor::cluster
