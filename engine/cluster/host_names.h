#pragma once

#include <string>
#include <vector>

namespace parlor::cluster {

inline constexpr std::size_t mostHosts = 64;

/// A host on each line; `#` starts a comment. Throws an Error for a list that checkHosts() refuses.
std::vector<std::string> parseHosts(const std::string& text);

/// Throws an Error unless each is a plain name or an IPv4 address, which no program can take for an option and no
/// shell for a command.
void checkHosts(const std::vector<std::string>& hosts);

/// Whether it is this machine, and so needs no SSH.
bool isLocal(const std::string& host);

} // namespace parlor::cluster
