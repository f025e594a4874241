#pragma once

#include "engine/layers/mixer.h"

namespace parlor {

/// A matrix for each head, and then the convolution's latest inputs.
CacheShape cacheShapeOf(const Mamba2Spec& spec);

/// A state-space model: the selective scan and a norm, between two projections.
class Mamba2 final : public Mixer {
public:
    Linear input;
    SelectiveScan scan;
    std::vector<Norm> groupNorms; ///< Each over the results of one group's heads.
    Linear output;

    void run(const MixerPass& pass, const Source& source, const Target& target) const override;
};

} // namespace parlor
