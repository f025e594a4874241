#include "engine/session/placement.h"

#include "engine/base/system/memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace parlor {
namespace {

/// For a batch's activations, the driver and the desktop.
constexpr std::uint64_t gpuHeadroom = 400'000'000;
constexpr std::size_t fewLayers = 2;

std::size_t latestCut(const Footprint& model) {
    std::size_t cut = std::min(model.firstReadByDrafter, model.layers.size() - 1);
    for (std::size_t layer = model.layers.size(); layer-- > cut;)
        cut = std::min(cut, model.cacheOwners[layer]);
    return cut;
}

} // namespace

Footprint footprintOf(const Checkpoint& checkpoint, const ModelSpec& spec, const CacheOptions& cache,
                      const MatrixSize& sizeOf) {
    Footprint footprint{measureLayers(checkpoint, spec, sizeOf), {}, {}};
    for (const CacheShape& shape : spec.cacheShapes()) {
        const std::size_t layer = footprint.caches.size();
        footprint.caches.push_back(cacheBytes({&shape, 1}, cache));
        footprint.cacheOwners.push_back(spec.layers[layer].cacheOwner.value_or(layer));
    }
    WeightCensus census([&](const Matrix& matrix) { footprint.output += sizeOf(matrix); });
    buildPart(checkpoint, spec, census, {}, true);
    return footprint;
}

Placement place(const Footprint& model, const GpuChoice& choice) {
    const std::size_t count = model.layers.size();
    const std::size_t earliest = count - std::min<std::size_t>(count, choice.layers.value_or(INT32_MAX));
    const std::uint64_t room = choice.gpu.freeBytes - std::min(choice.gpu.freeBytes, gpuHeadroom);
    const bool hasExperts = std::ranges::any_of(model.layers, [](LayerBytes layer) { return layer.experts > 0; });

    std::optional<Placement> best;
    std::optional<Placement> usual;
    bool isCramped = false;
    for (const bool leavesExperts : {choice.leavesExperts && hasExperts, hasExperts}) {
        best.reset();
        usual.reset();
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
            if (std::cmp_equal(count - first, choice.usualLayers))
                usual = best;
        }
        if (!isCramped)
            break;
    }
    if (best && usual && isCramped && usual->first <= best->first + fewLayers)
        return *usual;
    if (best)
        return *best;
    if (isCramped)
        throw GpuFull(fmt::format("{} has {} of memory free, which is too little for any part of the model.",
                                  choice.gpu.name, describeBytes(choice.gpu.freeBytes)));
    throw DeviceLost(fmt::format("The model's last layers share their caches, so a GPU needs at least {} of them.",
                                 count - latestCut(model)));
}

} // namespace parlor
