#include "engine/model/families/list.h"

namespace parlor::families {

/// Qwen3-MoE with sink logits, windows, a sigmoid router and a shared expert. Only the layers with a window have RoPE.
ModelSpec flint(const Config& given) {
    const Config config = given.withDefaults({{"head_dim", 128}, {"num_key_value_heads", 4}, {"sliding_window", 513}});
    if (config.flag("router_expert_bias"))
        config.refuse("router_expert_bias"); // transformers has none.
    ModelSpec spec = plainTransformer(config);
    ExpertsSpec experts = plainExperts(config);
    experts.router.score = RouterSpec::Score::Sigmoid;
    experts.router.normalizes = config.flag("norm_topk_prob", true);
    experts.sharedUnits = config.size("shared_expert_intermediate_size");
    const std::size_t leadingDense = config.isGguf() || config.has("mlp_only_layers") ? 0 : 2;

    for (std::size_t index = 0; index < spec.layers.size(); ++index) {
        LayerSpec& layer = spec.layers[index];
        layer.attention().queryKeyNorm = AttentionSpec::QueryKeyNorm::EachHead;
        layer.attention().hasSinkLogits = true;
        if (listedAsSliding(config, index).value_or(index >= 2 && index % 4 != 1 && index + 1 < spec.layers.size()))
            layer.attention().window = config.size("sliding_window");
        else
            layer.rope.reset();
        if (index >= leadingDense && isQwenExpertLayer(config, index))
            useExperts(layer, experts);
    }
    return spec;
}

} // namespace parlor::families
