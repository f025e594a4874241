#pragma once

#include "engine/base/interval.h"

#include <cstdint>
#include <string>
#include <vector>

namespace parlor::cluster {

/// What there is to share out.
struct Weights {
    /// Which ranks need the output matrix besides the first, because they read their embeddings from it.
    enum class Tied { None, FirstLayer, EveryRank };

    std::vector<std::uint64_t> layers;
    std::vector<std::size_t> cacheOwners = {}; ///< For each layer, the one whose cache it reads: itself as a rule.
    std::uint64_t output = 0;                  ///< The first rank holds it, so that no logits cross the network.
    double shrinkage = 1;                      ///< Their size in memory over their size in the file.
    Tied tied = Tied::None;
};

/// One rank's part of a model.
struct Share {
    std::string host;
    std::uint64_t freeBytes = 0; ///< The host's, divided among its ranks.
    int ranksOnHost = 1;
    bool takesLayers = true;
    Interval layers = {};
    std::uint64_t fileBytes = 0;
    std::uint64_t weightBytes = 0; ///< In memory.
    bool fits = true;              ///< If not, its weights are read from the disk as it runs.
    bool holdsOutput = false;
};

/// A share for each line of the list, with this machine's first, since Parlor talks to the first rank. If the list
/// leaves this machine out, it gets a rank that takes no layers.
std::vector<Share> ranksFor(std::vector<std::string> hosts);

/// Each host once, in the order of the ranks.
std::vector<std::string> machinesOf(const std::vector<Share>& shares);
/// The same, for a message.
std::string namesOf(const std::vector<Share>& shares);

/// Gives out the layers in order, in proportion to the free memory, and never parts a cache from its readers. Each rank
/// gets some, while they last.
void shareOut(const Weights& weights, std::vector<Share>& shares);

} // namespace parlor::cluster
