#pragma once

#include "engine/base/child_process.h"
#include "engine/cluster/shares.h"

#include <array>

/// What Parlor says to mpirun and SSH, and makes of what they print.
namespace parlor::cluster {

/// Nobody could answer a question, and a host that is off should not be waited for.
inline constexpr std::array<const char*, 3> sshOptions{"-oBatchMode=yes", "-oConnectTimeout=8", "-oRequestTTY=no"};

/// Throws Failed, which names the package to install.
std::filesystem::path requireProgram(const std::string& name, const char* package);

std::vector<std::string> mpirunCommand(const std::string& mpirun, const std::vector<Share>& shares,
                                       const std::string& worker, const std::string& socket);

/// The host that mpirun says it lost, if it says so.
std::optional<std::string> hostBlamedIn(const std::string& output, const std::vector<Share>& shares);

/// A program's complaint, on one short line.
std::string gist(const std::string& output);

} // namespace parlor::cluster
