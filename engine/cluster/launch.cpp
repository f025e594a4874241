#include "engine/cluster/launch.h"

#include "engine/cluster/failed.h"

#include <fmt/format.h>

#include <sstream>

namespace parlor::cluster {
namespace {

template <typename Value>
std::optional<Value> valueAfter(const std::string& text, std::string_view label) {
    const std::size_t start = text.find(label);
    Value value{};
    if (start == std::string::npos || !(std::istringstream(text.substr(start + label.size())) >> value))
        return std::nullopt;
    return value;
}

} // namespace

std::filesystem::path requireProgram(const std::string& name, const char* package) {
    if (const auto program = findProgram(name))
        return *program;
    throw Failed(fmt::format("To spread a model over hosts, this computer needs {}. Install {}.", name, package));
}

std::vector<std::string> mpirunCommand(const std::string& mpirun, const std::vector<Share>& shares,
                                       const std::string& worker, const std::string& socket) {
    // Until a rank has the socket, nothing else would end mpirun if Parlor were killed.
    std::vector<std::string> command{requireProgram("setpriv", "util-linux"), "--pdeathsig", "TERM", mpirun};
    // Without --bind-to none, a rank would have one core.
    command.insert(command.end(), {"--allow-run-as-root", "--oversubscribe", "--bind-to", "none"});
    const auto set = [&](const char* name, const std::string& value) {
        command.insert(command.end(), {"--mca", name, value});
    };
    set("plm_rsh_args", fmt::to_string(fmt::join(sshOptions, " ")));
    set("plm_rsh_no_tree_spawn", "1");     // Only this machine needs a key to the others.
    set("orte_keep_fqdn_hostnames", "1");  // SSH must get the name that was checked.
    set("odls_base_sigkill_timeout", "0"); // A rank has nothing to save.
    std::string hosts;
    for (const Share& share : shares)
        hosts += (hosts.empty() ? "" : ",") + share.host;
    // seq numbers the ranks in the list's order. Open MPI 5.0.7 crashes on the other way, a command for each.
    command.insert(command.end(), {"--map-by", "seq", "--host", hosts, "-n", std::to_string(shares.size())});
    command.insert(command.end(), {"--wdir", "/", worker, "--serve", socket});
    return command;
}

std::optional<std::string> hostBlamedIn(const std::string& output, const std::vector<Share>& shares) {
    if (const auto rank = valueAfter<std::size_t>(output, "noticed that process rank "); rank && *rank < shares.size())
        return shares[*rank].host;
    if (const std::size_t daemon = output.find("Remote daemon:"); daemon != std::string::npos)
        return valueAfter<std::string>(output.substr(daemon), " on node ");
    return std::nullopt;
}

std::string gist(const std::string& output) {
    constexpr std::size_t longest = 400;
    std::istringstream words(output);
    std::string line;
    for (std::string word; line.size() < longest && words >> word;)
        if (!word.starts_with("---") && !word.starts_with("@@@"))
            line += (line.empty() ? "" : " ") + word;
    return line.substr(0, line.find_last_not_of('.') + 1);
}

} // namespace parlor::cluster
