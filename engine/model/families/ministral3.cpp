#include "engine/model/families/list.h"

namespace parlor::families {

/// Ministral 3 and Devstral Small 2. GGUF also calls Mistral Small 3.1 and 3.2 by this name; they have no scaling.
ModelSpec ministral3(const Config& given) {
    const Config config = given.withDefaults({{"rms_norm_eps", 1e-5}, {"head_dim", 128}, {"num_key_value_heads", 8}});
    const Config scaling = ropeParameters(config);
    if (!config.isGguf() && !scaling.has("llama_4_scaling_beta"))
        scaling.refuse("llama_4_scaling_beta", "but the model needs it");
    if (config.count("sliding_window") > 0)
        config.refuse("sliding_window"); // No published model has one, and a window would stop the scores' growth.
    ModelSpec spec = plainTransformer(config);
    followPermutedGgufRows(config, spec);

    ScoreGrowth growth{.rate = static_cast<float>(scaling.number("llama_4_scaling_beta", 0))};
    if (growth.rate != 0)
        growth.period = scaling.size("original_max_position_embeddings");
    // GGUF keeps mscale_all_dim, and drops mscale, which is 1 in every published model.
    const double sharedStrength = config.number("rope.scaling.yarn_log_multiplier", 0);
    for (LayerSpec& layer : spec.layers) {
        layer.attention().growth = growth;
        if (layer.rope && !config.has("rope.scaling.yarn_attn_factor"))
            layer.rope->gain /= yarnGain(scaling.number("factor", 1), sharedStrength);
    }
    return spec;
}

} // namespace parlor::families
