#include "engine/model/families/deepseek.h"
#include "engine/model/families/list.h"

namespace parlor::families {

/// Gated attention with DeepSeek-V3's experts. The dense MiniCPM5 models are published as Llamas.
ModelSpec miniCpm5Moe(const Config& given) {
    const Config config = given.withDefaults({{"head_dim", 128},
                                              {"num_key_value_heads", 2},
                                              {"rope_theta", 5e6},
                                              {"first_k_dense_replace", 1},
                                              {"n_shared_experts", 1},
                                              {"n_group", 1},
                                              {"topk_group", 1},
                                              {"routed_scaling_factor", 3.66}});
    if (!config.flag("use_gated_attention", true))
        config.refuse("use_gated_attention");
    ModelSpec spec = plainTransformer(config);
    for (LayerSpec& layer : spec.layers)
        layer.attention().outputGate = AttentionSpec::OutputGate::AfterEachQuery;
    useDeepSeekExperts(config, true, spec);
    return spec;
}

} // namespace parlor::families
