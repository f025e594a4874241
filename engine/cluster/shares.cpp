#include "engine/cluster/shares.h"

#include "engine/base/memory_need.h"
#include "engine/cluster/host_names.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace parlor::cluster {
namespace {

/// The layers that a share may start at, and then the end of the last.
std::vector<std::size_t> allowedCuts(const Weights& weights) {
    std::vector<std::size_t> cuts{weights.layers.size()};
    std::size_t earliestRead = weights.layers.size();
    for (std::size_t layer = weights.layers.size(); layer-- > 0;) {
        earliestRead = std::min(earliestRead, weights.cacheOwners[layer]);
        if (earliestRead == layer)
            cuts.insert(cuts.begin(), layer);
    }
    return cuts;
}

} // namespace

std::vector<Share> ranksFor(std::vector<std::string> hosts) {
    const std::size_t localRanks = std::erase_if(hosts, isLocal);
    hosts.insert(hosts.begin(), localRanks, "localhost");
    std::vector<Share> shares;
    if (!isLocal(hosts.front()))
        shares.push_back({.host = "localhost", .takesLayers = false});
    for (const std::string& host : hosts)
        shares.push_back({.host = host, .ranksOnHost = static_cast<int>(std::ranges::count(hosts, host))});
    return shares;
}

std::vector<std::string> machinesOf(const std::vector<Share>& shares) {
    std::vector<std::string> machines;
    for (const Share& share : shares)
        if (std::ranges::find(machines, share.host) == machines.end())
            machines.push_back(share.host);
    return machines;
}

std::string namesOf(const std::vector<Share>& shares) {
    std::string names;
    for (const std::string& machine : machinesOf(shares))
        names += (names.empty() ? "" : ", ") + machine;
    return names;
}

void shareOut(const Weights& weights, std::vector<Share>& shares) {
    for (Share& share : shares)
        share.holdsOutput = &share == &shares.front() || weights.tied == Weights::Tied::EveryRank;
    if (weights.tied == Weights::Tied::FirstLayer)
        std::ranges::find(shares, true, &Share::takesLayers)->holdsOutput = true;

    const auto bytesOf = [&](Interval layers) {
        return std::accumulate(weights.layers.data() + layers.begin, weights.layers.data() + layers.end,
                               std::uint64_t{0});
    };
    const auto outputOf = [&](const Share& share) { return share.holdsOutput ? weights.output : 0; };
    const auto roomOf = [&](const Share& share) {
        const double room =
            static_cast<double>(share.freeBytes) - static_cast<double>(outputOf(share) + MemoryNeed::headroom);
        return share.takesLayers ? std::max(room, 1.0) : 0;
    };
    const auto addRoom = [&](double sum, const Share& share) { return sum + roomOf(share); };

    const std::vector<std::size_t> cuts = allowedCuts(weights);
    std::size_t cut = 0;
    for (auto share = shares.begin(); share != shares.end(); ++share) {
        const std::size_t begin = cuts[cut];
        const double wanted = static_cast<double>(bytesOf({begin, cuts.back()})) * roomOf(*share) /
                              std::accumulate(share, shares.end(), 0.0, addRoom);
        const auto miss = [&](std::size_t end) {
            return std::abs(static_cast<double>(bytesOf({begin, cuts[end]})) - wanted);
        };
        const auto later = static_cast<std::size_t>(shares.end() - share - 1);
        if (share->takesLayers && cut + 1 < cuts.size()) {
            ++cut;
            while (cut + 1 + later < cuts.size() && miss(cut + 1) <= miss(cut))
                ++cut;
        }
        share->layers = {begin, cuts[cut]};
        share->fileBytes = bytesOf(share->layers) + outputOf(*share);
        share->weightBytes = static_cast<std::uint64_t>(static_cast<double>(share->fileBytes) * weights.shrinkage);
        share->fits = MemoryNeed{.weights = share->weightBytes}.fitsIn(share->freeBytes);
    }
}

} // namespace parlor::cluster
