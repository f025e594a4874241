#include "engine/model/families/list.h"

namespace parlor::families {

ModelSpec granite(const Config& config) {
    ModelSpec spec = plainTransformer(config);
    followPermutedGgufRows(config, spec);
    spec.embeddingScale = static_cast<float>(config.number("embedding_multiplier", 1));
    spec.residualScale = static_cast<float>(config.number("residual_multiplier", 1));
    spec.logitScale = static_cast<float>(1 / config.number("logits_scaling", 1));
    for (LayerSpec& layer : spec.layers)
        layer.attention().scale = static_cast<float>(config.number("attention_multiplier", 1));
    return spec;
}

} // namespace parlor::families
