#include "engine/model/families/list.h"

namespace parlor::families {

/// Qwen3-Next and Qwen3-Coder-Next: Qwen3.5's design, with value heads that no converter reorders.
ModelSpec qwen3Next(const Config& given) {
    const Config config = given.withDefaults({{"ssm.v_head_reordered", 0}});
    ModelSpec spec = qwen35(config);
    ExpertsSpec experts = plainExperts(config);
    experts.router.normalizes = config.flag("norm_topk_prob", true);
    experts.sharedUnits = config.size("shared_expert_intermediate_size");
    experts.gatesShared = true;
    for (std::size_t index = 0; index < spec.layers.size(); ++index)
        if (isQwenExpertLayer(config, index))
            useExperts(spec.layers[index], experts);
    return spec;
}

} // namespace parlor::families
