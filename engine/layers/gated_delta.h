#pragma once

#include "engine/layers/mixer.h"

namespace parlor {

/// A matrix for each head, and then the convolution's latest inputs.
CacheShape cacheShapeOf(const GatedDeltaSpec& spec);

/// Linear attention: the gated delta rule between two projections.
class GatedDelta final : public Mixer {
public:
    Linear input;
    GatedDeltaRule rule;
    Linear output;

    void run(const MixerPass& pass, const Source& source, const Target& target) const override;
};

} // namespace parlor
