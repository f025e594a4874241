#include "engine/model/families/list.h"

namespace parlor::families {

ModelSpec granite(const Config& config) {
    ModelSpec spec = plainTransformer(config);
    followPermutedGgufRows(config, spec);
    spec.embeddingScale = static_cast<float>(config.number("embedding_multiplier", 1));
    spec.residualScale = static_cast<float>(config.number("residual_multiplier", 1));
    spec.logitScale = static_cast<float>(1 / config.number("logits_scaling", 1));
    for (LayerSpec& layer : spec.layers) {
        layer.attention().scale = static_cast<float>(config.number("attention_multiplier", 1));
        // Granite 4 has a shared expert even where it has no others, and that is then its dense feed-forward.
        const std::size_t sharedUnits = config.count("shared_intermediate_size");
        if (config.count("num_local_experts") > 0) {
            ExpertsSpec experts = plainExperts(config, "intermediate_size");
            experts.sharedUnits = sharedUnits;
            useExperts(layer, experts);
        } else if (sharedUnits > 0) {
            layer.denseUnits = sharedUnits;
        }
    }
    return spec;
}

} // namespace parlor::families
