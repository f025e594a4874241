#pragma once

#include <functional>
#include <string>

namespace parlor {

/// In an enclosure, an empty folder in memory that nobody outside can see. It covers one that every Linux has and that
/// holds nothing of a user's, whereas a model may well lie in /tmp.
inline constexpr const char* enclosedFolder = "/proc/fs";

/// Runs `body` in a copy of this process that has Linux namespaces of its own, and returns its exit status. It needs no
/// privilege. In there, the user and the files are the same, but:
///
/// - The network has only a loopback, so no port or abstract socket can be reached from outside, even by other users.
/// - Every process that `body` starts is killed when it returns, or when this process ends in whatever way.
///
/// Throws an Error that gives the reason if the system forbids it, or if `body` throws.
int runEnclosed(const std::string& hostName, const std::function<int()>& body);

} // namespace parlor
