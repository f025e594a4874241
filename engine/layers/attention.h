#pragma once

#include "engine/layers/mixer.h"

#include <optional>

namespace parlor {

struct AttentionSpec {
    enum class QueryKeyNorm {
        None,
        EachHead,
        EachHeadWithoutWeights,
        AllHeads, ///< Across the whole projection, before it is split into heads.
    };
    /// Where the logits of the sigmoid that multiplies the results come from.
    enum class OutputGate {
        None,
        AfterEachQuery, ///< Each head's query is followed by a logit for each number of its result.
        EachNumber,     ///< As many, from a projection of their own.
        EachHead,       ///< That projection has one logit for a whole head.
    };

    std::size_t heads = 0;
    std::size_t keyValueHeads = 0;
    std::size_t headWidth = 0;
    float scale = 1;        ///< Of the scores.
    std::size_t window = 0; ///< The latest positions that a token sees, itself included; 0 for all.
    QueryKeyNorm queryKeyNorm = QueryKeyNorm::None;
    float softCap = 0; ///< 0 for none.
    bool hasSinkLogits = false;
    ScoreGrowth growth = {};
    OutputGate outputGate = OutputGate::None;
    bool normsValues = false;
    bool valuesAreKeys = false; ///< One projection gives both, before their norms and RoPE.
    bool ownsCache = true;      ///< If not, it has queries alone, and reads an earlier layer's cache.

    /// The columns from one head's query to the next one's.
    std::size_t queryPitch() const { return headWidth * (outputGate == OutputGate::AfterEachQuery ? 2 : 1); }
    /// A head's logits in the gate's own projection; 0 if there is none.
    std::size_t ownGateWidth() const {
        if (outputGate == OutputGate::EachNumber)
            return headWidth;
        return outputGate == OutputGate::EachHead ? 1 : 0;
    }
};

CacheShape cacheShapeOf(const AttentionSpec& spec);

/// Grouped-query attention.
class Attention final : public Mixer {
public:
    AttentionSpec spec;
    Linear queryKeyValue; ///< And last, a gate that has its own projection.
    Linear output;
    std::optional<Norm> queryNorm;
    std::optional<Norm> keyNorm;
    std::optional<Norm> valueNorm;
    WeightVector sinkLogits;

    void run(const MixerPass& pass, const Source& source, const Target& target) const override;

private:
    /// A norm across all the heads is applied here, and one for each head is left to whoever reads them.
    Heads split(Device& device, const Tensor& tensor, std::size_t pitch, const std::optional<Norm>& norm) const;
};

} // namespace parlor
