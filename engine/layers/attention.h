#pragma once

#include "engine/layers/mixer.h"

#include <optional>

namespace parlor {

struct AttentionSpec {
    enum class QueryKeyNorm {
        None,
        EachHead,
        AllHeads, ///< Across the whole projection, before it is split into heads.
    };

    std::size_t heads = 0;
    std::size_t keyValueHeads = 0;
    std::size_t headWidth = 0;
    float scale = 1;        ///< Of the scores.
    std::size_t window = 0; ///< The latest positions that a token sees, itself included; 0 for all.
    QueryKeyNorm queryKeyNorm = QueryKeyNorm::None;
    float softCap = 0; ///< 0 for none.
    bool hasSinkLogits = false;
    bool hasOutputGate = false; ///< Each head's query is followed by a sigmoid gate for its result.
    bool normsValues = false;
    bool valuesAreKeys = false; ///< One projection gives both, before their norms and RoPE.
    bool ownsCache = true;      ///< If not, it has queries alone, and reads an earlier layer's cache.
};

CacheShape cacheShapeOf(const AttentionSpec& spec);

/// Grouped-query attention.
class Attention final : public Mixer {
public:
    AttentionSpec spec;
    Linear queryKeyValue;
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
