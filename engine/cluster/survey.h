#pragma once

#include "engine/cluster/shares.h"

#include <filesystem>
#include <functional>
#include <stop_token>

namespace parlor::cluster {

/// Checks that each host can be reached and made safe, and has Open MPI and the worker and the model that this machine
/// has, at the same paths. Fills in the shares' free memory. Throws HostLost, with a line for each host that lacks
/// something. `onProgress` gets the fraction of the model that all have read.
void survey(std::vector<Share>& shares, const std::filesystem::path& worker, const std::filesystem::path& model,
            const std::function<void(double)>& onProgress, const std::stop_token& stop);

} // namespace parlor::cluster
