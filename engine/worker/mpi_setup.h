#pragma once

#include <string>
#include <vector>

/// How Open MPI is run inside an enclosure.
namespace parlor::worker {

/// Keeps its files in the enclosure, and its settings for the real network out.
void prepareForMpi();

/// Starts a rank at each of these addresses, in their order.
std::vector<std::string> mpirunCommand(const std::vector<std::string>& addresses);

} // namespace parlor::worker
