#include "engine/model/families/list.h"

namespace parlor::families {

ModelSpec qwen3Moe(const Config& config) {
    ModelSpec spec = plainTransformer(config);
    ExpertsSpec experts = plainExperts(config);
    experts.router.normalizes = config.flag("norm_topk_prob", config.isGguf()); // GGUF drops it; all published set it.

    for (std::size_t index = 0; index < spec.layers.size(); ++index) {
        LayerSpec& layer = spec.layers[index];
        layer.attention().queryKeyNorm = AttentionSpec::QueryKeyNorm::EachHead;
        if (config.flag("use_sliding_window"))
            layer.attention().window = config.withDefaults({{"sliding_window", 4096}}).count("sliding_window");
        if (isQwenExpertLayer(config, index))
            useExperts(layer, experts);
    }
    return spec;
}

} // namespace parlor::families
