#pragma once

#include "engine/cache/key_value_cache.h"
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

/// Grouped-query attention.
class Attention final : public Mixer {
public:
    AttentionSpec spec;
    Linear queryKeyValue;
    Linear output;
    std::optional<Norm> queryNorm;
    std::optional<Norm> keyNorm;
    std::optional<Norm> valueNorm;
    std::vector<float> sinkLogits;

    std::unique_ptr<LayerCache> makeCache(const CacheOptions& options) const override;
    std::size_t cacheBytes(const CacheOptions& options) const override;
    void run(const MixerPass& pass, const Source& source, const Outputs& outputs) const override;

private:
    KeyValueShape cacheShape() const { return {spec.keyValueHeads, spec.headWidth, spec.headWidth, spec.window}; }
    void remember(const MixerPass& pass, const Rows& keys, const Rows& values) const;
};

} // namespace parlor
