#include "engine/cluster/host_names.h"

#include "engine/base/fail.h"
#include "engine/base/system/process.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace parlor::cluster {
namespace {

constexpr std::size_t longestName = 253;

bool isAlphanumeric(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

bool isPlainName(const std::string& host) {
    const auto isAllowed = [](char c) { return isAlphanumeric(c) || c == '.' || c == '-' || c == '_'; };
    return !host.empty() && host.size() <= longestName && isAlphanumeric(host.front()) &&
           std::ranges::all_of(host, isAllowed);
}

} // namespace

std::vector<std::string> parseHosts(const std::string& text) {
    constexpr const char* blanks = " \t";
    std::string withNewlines = text;
    std::ranges::replace(withNewlines, '\r', '\n');
    std::vector<std::string> hosts;
    std::istringstream lines(withNewlines);
    for (std::string line; std::getline(lines, line);) {
        line = line.substr(0, line.find('#'));
        line.erase(line.find_last_not_of(blanks) + 1);
        if (!line.empty())
            hosts.push_back(line.substr(line.find_first_not_of(blanks)));
    }
    checkHosts(hosts);
    return hosts;
}

void checkHosts(const std::vector<std::string>& hosts) {
    if (hosts.empty())
        fail("The list names no host. Write one on each line, such as localhost.");
    if (hosts.size() > mostHosts)
        fail("The list names {} hosts, and the most is {}.", hosts.size(), mostHosts);
    for (const std::string& host : hosts)
        if (!isPlainName(host))
            fail("{:?} is not a host's name or IPv4 address. Write one on each line, and twice for two workers; "
                 "a user or a port belongs in ~/.ssh/config.",
                 host.substr(0, longestName));
}

bool isLocal(const std::string& host) {
    return host == "localhost" || host == "127.0.0.1" || host == thisHostName();
}

} // namespace parlor::cluster
