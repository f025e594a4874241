#pragma once

#include "engine/layers/mixer.h"

#include <optional>

namespace parlor {

struct LatentAttentionSpec {
    std::size_t heads = 0;
    std::size_t queryRank = 0; ///< 0 where queries take no low-rank step.
    std::size_t latentRank = 0;
    std::size_t plainWidth = 0;   ///< The part of a head's query and key that RoPE leaves alone.
    std::size_t rotatedWidth = 0; ///< The part that it turns. All heads share this part of the key.
    std::size_t valueWidth = 0;
    float scale = 1;
    float normEpsilon = 0;
};

CacheShape cacheShapeOf(const LatentAttentionSpec& spec);

/// Multi-head latent attention. Every head's key and value are projections of one small latent, and only that is
/// cached. The projections move to the other side: into each query, and out of each result.
class LatentAttention final : public Mixer {
public:
    LatentAttentionSpec spec;
    Linear input; ///< The queries or their low-rank form, the latent, and the rotated key.
    std::optional<Norm> queryNorm;
    std::optional<Linear> queryUp;
    Norm latentNorm;
    std::vector<Linear> queryToLatent; ///< For each head: its key projection, transposed.
    std::vector<Linear> latentToValue;
    Linear output;

    void run(const MixerPass& pass, const Source& source, const Target& target) const override;
};

} // namespace parlor
