#include "engine/cluster/launch.h"

#include "engine/base/cpu.h"
#include "engine/base/error.h"
#include "engine/cluster/host_names.h"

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

/// SSH hands its command to a shell.
std::string quoteForShell(const std::string& word) {
    std::string text = "'";
    for (const char c : word)
        text += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return text + "'";
}

std::vector<std::string> tiedToParlor(std::vector<std::string> command) {
    command.insert(command.begin(), {requireProgram("setpriv", "util-linux"), "--pdeathsig", "TERM"});
    return command;
}

} // namespace

std::filesystem::path requireProgram(const std::string& name, const char* package) {
    if (const auto program = findProgram(name))
        return *program;
    throw HostLost(fmt::format("To spread a model over hosts, this computer needs {}. Install {}.", name, package));
}

std::vector<std::string> commandOn(const std::string& host, const std::vector<std::string>& command) {
    if (isLocal(host))
        return tiedToParlor(command);
    std::string line;
    for (const std::string& word : command)
        line += (line.empty() ? "" : " ") + quoteForShell(word);
    std::vector<std::string> ssh{requireProgram("ssh", "openssh-client")};
    // Nobody could answer a question, and a host that is off should not be waited for.
    ssh.insert(ssh.end(), {"-oBatchMode=yes", "-oConnectTimeout=8", "-oRequestTTY=no"});
    // Whatever ~/.ssh/config says for logins: compression is slow and lets sizes betray contents, and forwarding
    // would open ports.
    ssh.insert(ssh.end(), {"-oCompression=no", "-oClearAllForwardings=yes", "-oForwardAgent=no", "-oForwardX11=no"});
    // Such processors have instructions for AES, which then takes a fraction of the time of SSH's first choice.
    if (cpuFeatures().avx2)
        ssh.emplace_back("-oCiphers=^aes256-gcm@openssh.com");
    ssh.insert(ssh.end(), {"--", host, line});
    return tiedToParlor(ssh);
}

std::string privateAddress(std::size_t machine) {
    return fmt::format("10.0.0.{}", machine + 1);
}

std::optional<std::string> hostBlamedIn(const std::string& output, const std::vector<Share>& shares) {
    if (const auto rank = valueAfter<std::size_t>(output, "noticed that process rank "); rank && *rank < shares.size())
        return shares[*rank].host;
    if (const std::size_t daemon = output.find("Remote daemon:"); daemon != std::string::npos) {
        const auto address = valueAfter<std::string>(output.substr(daemon), " on node ");
        const std::vector<std::string> machines = machinesOf(shares);
        for (std::size_t machine = 0; machine < machines.size(); ++machine)
            if (address == privateAddress(machine))
                return machines[machine];
    }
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
