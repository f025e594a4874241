#include "engine/model/families/list.h"

#include <algorithm>

namespace parlor::families {

ModelSpec qwen3Moe(const Config& config) {
    ModelSpec spec = plainTransformer(config);
    ExpertsSpec experts = plainExperts(config);
    experts.router.normalizes = config.flag("norm_topk_prob", config.isGguf()); // GGUF drops it; all published set it.
    const auto denseLayers =
        config.find<std::vector<std::int64_t>>("mlp_only_layers").value_or(std::vector<std::int64_t>());

    for (std::size_t index = 0; index < spec.layers.size(); ++index) {
        LayerSpec& layer = spec.layers[index];
        layer.attention().queryKeyNorm = AttentionSpec::QueryKeyNorm::EachHead;
        if (config.flag("use_sliding_window"))
            layer.attention().window = config.withDefaults({{"sliding_window", 4096}}).count("sliding_window");
        const bool isDense = std::ranges::count(denseLayers, static_cast<std::int64_t>(index)) > 0 ||
                             !endsRun(index, config.size("decoder_sparse_step", 1)) ||
                             config.hasTensor("blk." + std::to_string(index) + ".ffn_down.weight");
        if (!isDense)
            useExperts(layer, experts);
    }
    return spec;
}

} // namespace parlor::families
