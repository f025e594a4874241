#include "engine/model/families/list.h"

namespace parlor::families {

ModelSpec olmo2(const Config& config) {
    if (config.isGguf() && config.count("sliding_window") > 0)
        config.refuse("sliding_window", "so this is OLMo 3, which Parlor does not support");
    ModelSpec spec = plainTransformer(config.withDefaults({{"rms_norm_eps", 1e-5}}));
    for (LayerSpec& layer : spec.layers) {
        layer.norms = NormPlacement::After;
        layer.attention().queryKeyNorm = AttentionSpec::QueryKeyNorm::AllHeads;
    }
    return spec;
}

} // namespace parlor::families
