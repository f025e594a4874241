#include "engine/model/families/list.h"

namespace parlor::families {

ModelSpec exaone4(const Config& given) {
    const Config config = given.withDefaults({{"rms_norm_eps", 1e-5}, {"sliding_window", given.isGguf() ? 0 : 4096}});
    ModelSpec spec = plainTransformer(config);
    const std::size_t window = config.count("sliding_window");
    for (std::size_t index = 0; index < spec.layers.size(); ++index) {
        LayerSpec& layer = spec.layers[index];
        layer.norms = NormPlacement::After;
        layer.attention().queryKeyNorm = AttentionSpec::QueryKeyNorm::EachHead;
        if (window == 0)
            continue;
        // In a model with windows, the global layers have no RoPE.
        const auto listed = listedAsSliding(config, index);
        if (listed ? *listed : !endsRun(index, config.size("sliding_window_pattern", 4)))
            layer.attention().window = window;
        else
            layer.rope.reset();
    }
    return spec;
}

} // namespace parlor::families
