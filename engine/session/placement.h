#pragma once

#include "engine/device/gpus.h"
#include "engine/model/loading/build_model.h"

namespace parlor {

/// What the parts of a model would take on a GPU.
struct Footprint {
    std::vector<LayerBytes> layers;
    std::vector<std::uint64_t> caches;    ///< Of each layer, for one full context.
    std::vector<std::size_t> cacheOwners; ///< For each layer, the one whose cache it reads: itself as a rule.
    std::uint64_t output = 0;             ///< With the drafter, which may share it.
    std::size_t firstReadByDrafter = SIZE_MAX;
    std::uint64_t tower = 0;
};

/// Without a drafter or a tower. The cache's options are those of one session.
Footprint footprintOf(const Checkpoint& checkpoint, const ModelSpec& spec, const CacheOptions& cache,
                      const MatrixSize& sizeOf);

/// A GPU has the layers from `first` on, and the output. So the logits and the drafter need no second trip.
struct Placement {
    std::size_t first = 0;
    bool leavesExperts = false;
    bool hasTower = false;
    std::uint64_t weightBytes = 0;
    std::uint64_t spareBytes = 0; ///< For caches.
};

/// Everything if it fits, or else as many layers as do without their experts, of which a token reads few. Throws
/// DeviceLost if none does.
Placement place(const Footprint& model, const GpuChoice& choice);

} // namespace parlor
