#pragma once

#include <string>
#include <vector>

/// Open MPI listens on every address, and trusts whoever connects. So on each machine it runs in an enclosure, and the
/// enclosures are joined only by the SSH connections that Parlor has opened.
namespace parlor::worker {

/// On Parlor's machine: runs mpirun with a rank at each address, and returns its status. Standard input is a socket to
/// Parlor, and the descriptors after standard error are the connections to the other machines.
int lead(const std::vector<std::string>& addresses);

/// On another machine, with the connection as standard input and output. Returns 0 once the leader has closed it.
int join(std::size_t machine);

/// What mpirun calls in place of SSH, with an address and then the words of the command that starts its daemon there.
void launch(const std::vector<std::string>& arguments);

/// For the first rank, which cannot reach out of the enclosure itself.
int takeSocketToParlor();

} // namespace parlor::worker
