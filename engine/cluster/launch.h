#pragma once

#include "engine/base/system/linux/surroundings.h"
#include "engine/cluster/shares.h"

/// What Parlor says to SSH and the workers, and makes of what they and mpirun print.
namespace parlor::cluster {

/// Throws HostLost, which names the package to install.
std::filesystem::path requireProgram(const std::string& name, const char* package);

/// Runs `command` there, through SSH unless it is this machine. The process ends with Parlor, even if that is killed.
std::vector<std::string> commandOn(const std::string& host, const std::vector<std::string>& command);

/// In the workers' private network, of one of machinesOf(). It is all that MPI knows of a host, and also its name.
std::string privateAddress(std::size_t machine);

/// The host that mpirun says it lost, if it says so.
std::optional<std::string> hostBlamedIn(const std::string& output, const std::vector<Share>& shares);

/// A program's complaint, on one short line.
std::string gist(const std::string& output);

} // namespace parlor::cluster
