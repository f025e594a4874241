#pragma once

#include "engine/base/system/linux/child_process.h"
#include "engine/cluster/shares.h"

#include <list>

namespace parlor::cluster {

/// Parlor's children for a spread model: `parlor-worker --lead`, under which mpirun runs in a private network, and an
/// SSH connection to each other host, which extends that network there. All end with this.
class Processes {
public:
    /// The first rank gets a copy of `socket`.
    Processes(const std::vector<Share>& shares, const std::string& worker, int socket);

    /// Whether the workers have, or a connection has failed.
    bool haveEnded();
    /// For the user: why the ranks never started, and why they ended.
    std::string explainStart();
    std::string explainEnd();

    /// Ends the workers, and gives the other hosts a moment to free their memory.
    void end();

private:
    struct Link {
        Link(const std::string& name, const std::vector<std::string>& command, int socket)
            : host(name), ssh(command, {socket, socket}) {}

        std::string host;
        ChildProcess ssh;
    };

    const Link* brokenLink();

    std::vector<Share> shares_;
    std::list<Link> links_;
    std::unique_ptr<ChildProcess> leader_;
};

} // namespace parlor::cluster
