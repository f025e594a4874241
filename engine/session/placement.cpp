#include "engine/session/placement.h"

#include "engine/base/system/memory.h"

#include <fmt/core.h>

#include <algorithm>

namespace parlor {
namespace {

/// For a batch's activations, the driver and the desktop.
constexpr std::uint64_t gpuHeadroom = 400'000'000;

} // namespace

Placement place(const Footprint& model, const GpuChoice& choice) {
    const std::size_t count = model.layers.size();
    const std::size_t earliest = count - std::min<std::size_t>(count, choice.layers.value_or(INT32_MAX));
    const std::uint64_t room = choice.gpu.freeBytes - std::min(choice.gpu.freeBytes, gpuHeadroom);
    const bool hasExperts = std::ranges::any_of(model.layers, [](LayerBytes layer) { return layer.experts > 0; });

    std::optional<Placement> best;
    bool isCramped = false;
    for (const bool leavesExperts : {choice.leavesExperts && hasExperts, hasExperts}) {
        best.reset();
        isCramped = false;
        std::uint64_t weights = model.output;
        std::uint64_t caches = 0;
        std::size_t earliestRead = model.firstReadByDrafter;
        for (std::size_t first = count; first-- > earliest && !isCramped;) {
            weights += model.layers[first].own + (leavesExperts ? 0 : model.layers[first].experts);
            caches += model.caches[first];
            earliestRead = std::min(earliestRead, model.cacheOwners[first]);
            isCramped = weights + caches > room;
            // A cache stays with its readers.
            if (!isCramped && earliestRead == first)
                best = {first, leavesExperts, first == 0 && weights + caches + model.tower <= room, weights,
                        room - weights};
        }
        if (!isCramped)
            break;
    }
    if (best)
        return *best;
    throw DeviceLost(
        isCramped ? fmt::format("{} has {} of memory free, which is too little for any part of the model.",
                                choice.gpu.name, describeBytes(choice.gpu.freeBytes))
                  : fmt::format("The model's last layers share their caches, so a GPU needs more than {} of them.",
                                count - earliest));
}

} // namespace parlor
