#include "engine/model/families/list.h"

namespace parlor::families {

ModelSpec lfm2Moe(const Config& config) {
    ModelSpec spec = lfm2(config);
    const std::size_t denseLayers = config.count("num_dense_layers", 2);
    ExpertsSpec experts = plainExperts(config);
    RouterSpec& router = experts.router;
    router.score = RouterSpec::Score::Sigmoid;
    router.hasChoiceBias = config.isGguf()
                               ? config.hasTensor("blk." + std::to_string(denseLayers) + ".exp_probs_b.bias")
                               : config.flag("use_expert_bias", true);
    // GGUF drops these two. The published models have the defaults.
    router.normalizes = config.flag("norm_topk_prob", true);
    router.scale = static_cast<float>(config.number("routed_scaling_factor", 1));

    for (std::size_t index = 0; index < spec.layers.size(); ++index) {
        if (index < denseLayers)
            spec.layers[index].denseUnits = config.size("intermediate_size"); // Without LFM2's adjustment.
        else
            useExperts(spec.layers[index], experts);
    }
    return spec;
}

} // namespace parlor::families
