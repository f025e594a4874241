#include "engine/model/families/list.h"

namespace parlor::families {

/// GLM-4.7-Flash: DeepSeek-V3 with other defaults.
ModelSpec glm4MoeLite(const Config& config) {
    return deepSeek(config.withDefaults({{"rms_norm_eps", 1e-5},
                                         {"q_lora_rank", 768},
                                         {"first_k_dense_replace", 1},
                                         {"n_shared_experts", 1},
                                         {"n_group", 1},
                                         {"topk_group", 1},
                                         {"routed_scaling_factor", 1.8}}));
}

} // namespace parlor::families
