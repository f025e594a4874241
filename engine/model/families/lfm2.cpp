#include "engine/base/arithmetic.h"
#include "engine/model/families/list.h"

#include <algorithm>

namespace parlor::families {
namespace {

/// config.json gives the size before the adjustment; GGUF, after it.
std::size_t innerUnits(const Config& config) {
    std::size_t units = config.size(config.has("block_ff_dim") ? "block_ff_dim" : "intermediate_size");
    if (config.isGguf() || !config.flag("block_auto_adjust_ff_dim", true))
        return units;
    units = 2 * units / 3;
    if (const auto factor = config.find<double>("block_ffn_dim_multiplier"))
        units = roundUp(static_cast<std::size_t>(std::clamp(*factor, 0.0, 100.0) * static_cast<double>(units)),
                        config.size("block_multiple_of", 256));
    return units;
}

} // namespace

ModelSpec lfm2(const Config& given) {
    const Config config =
        given.withDefaults({{"rope_theta", 1e6}, {"tie_word_embeddings", 1}, {"block_ffn_dim_multiplier", 1}});
    ModelSpec spec = plainTransformer(config);
    if (!config.isGguf()) {
        spec.normEpsilon = static_cast<float>(config.number("norm_eps", 1e-5));
        spec.tiedOutput = config.flag("tie_embedding", spec.tiedOutput);
    }
    const auto attentionLayers = config.find<std::vector<std::int64_t>>("full_attn_idxs");

    for (std::size_t index = 0; index < spec.layers.size(); ++index) {
        LayerSpec& layer = spec.layers[index];
        layer.denseUnits = innerUnits(config);
        layer.attention().queryKeyNorm = AttentionSpec::QueryKeyNorm::EachHead;
        // GGUF marks a convolution layer by its having no key heads.
        const bool isUnlisted =
            attentionLayers && std::ranges::count(*attentionLayers, static_cast<std::int64_t>(index)) == 0;
        if (listedAs(config, index, "conv").value_or(isUnlisted || layer.attention().keyValueHeads == 0)) {
            layer.mixer = ShortConvolutionSpec{.taps = config.size("conv_L_cache", 3), .channels = spec.width};
            layer.rope.reset();
        }
    }
    return spec;
}

} // namespace parlor::families
