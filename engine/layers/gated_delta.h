#pragma once

#include "engine/cache/recurrent_cache.h"
#include "engine/layers/convolution.h"

namespace parlor {

struct GatedDeltaSpec {
    std::size_t keyHeads = 0;
    std::size_t valueHeads = 0;
    std::size_t keyWidth = 0;
    std::size_t valueWidth = 0;
    std::size_t taps = 0;
    /// Value head h reads key head h mod keyHeads. Otherwise neighbouring value heads share a key head.
    bool keyHeadsRepeat = false;

    std::size_t convolvedWidth() const { return 2 * keyHeads * keyWidth + valueHeads * valueWidth; }
};

/// Linear attention with the gated delta rule. Each head keeps a matrix S that maps keys to values, and for each token
///
///     S ← α S,    S ← S + k β (v − kᵀS),    result = qᵀS
class GatedDelta final : public Mixer {
public:
    GatedDeltaSpec spec;
    Linear input; ///< Queries, keys and values; the results' gates; then for each head, the logits of β and of α.
    Convolution convolution;
    std::vector<float> decayRates; ///< For each head: α = exp(rate × softplus(logit + bias)).
    std::vector<float> decayBiases;
    Norm resultNorm;
    Linear output;

    std::unique_ptr<LayerCache> makeCache(const CacheOptions& options) const override;
    std::size_t cacheBytes(const CacheOptions& options) const override;
    void run(const MixerPass& pass, const Source& source, const Outputs& outputs) const override;
    void shorten(Workspace& workspace, LayerCache& cache, std::size_t tokens) const override;

private:
    /// Writes the state after the projected tokens. Returns their results, which take the place of the gates.
    Rows advance(Workspace& workspace, RecurrentCache& cache, const Rows& projected) const;
    std::size_t matrixSize() const;
    std::size_t stateSize() const { return spec.valueHeads * matrixSize() + convolution.historySize(); }
};

} // namespace parlor
