#include "engine/model/families/list.h"
#include "engine/model/loading/rope_config.h"

#include <algorithm>

namespace parlor::families {
namespace {

GatedDeltaSpec gatedDelta(const Config& config) {
    const std::size_t valueHeads = config.size("linear_num_value_heads");
    return {.keyHeads = config.size("linear_num_key_heads"),
            .valueHeads = valueHeads,
            .keyWidth = config.size("linear_key_head_dim"),
            .valueWidth =
                config.isGguf() ? config.size("ssm.inner_size") / valueHeads : config.size("linear_value_head_dim"),
            .taps = config.size("linear_conv_kernel_dim"),
            .keyHeadsRepeat = config.flag("ssm.v_head_reordered", config.isGguf())}; // By both converters.
}

/// GGUF's converters each say so in another key, or not at all.
bool isLinear(const Config& config, std::size_t layer) {
    if (config.isGguf())
        return config.hasTensor("blk." + std::to_string(layer) + ".ssm_out.weight");
    return listedAs(config, layer, "linear_attention")
        .value_or(!endsRun(layer, config.size("full_attention_interval", 4)));
}

/// MLX's converter adds the 1 to the norms as it turns the convolutions to [channels, taps, 1].
bool wasConvertedByMlx(const Config& config) {
    return std::ranges::any_of(config.checkpoint().tensors, [](const auto& entry) {
        const auto& shape = entry.second.shape;
        return entry.first.ends_with("conv1d.weight") && shape.size() == 3 && shape[1] > 1 && shape[2] == 1;
    });
}

} // namespace

/// Dense or with experts. For text, its RoPE over time, height and width is the ordinary one.
ModelSpec qwen35(const Config& given) {
    const Config config = given.withDefaults({{"head_dim", 256}, {"partial_rotary_factor", 0.25}});
    ModelSpec spec = plainTransformer(config);
    spec.normOffset = config.isGguf() || wasConvertedByMlx(config) ? 0 : 1;
    spec.headIsLikeLastLayer = true;

    for (std::size_t index = 0; index < spec.layers.size(); ++index) {
        LayerSpec& layer = spec.layers[index];
        layer.attention().queryKeyNorm = AttentionSpec::QueryKeyNorm::EachHead;
        layer.attention().outputGate = AttentionSpec::OutputGate::AfterEachQuery;
        if (isLinear(config, index)) {
            layer.mixer = gatedDelta(config);
            layer.rope.reset();
        } else if (layer.rope && config.architecture().find("next") == std::string::npos) {
            interleaveAxes(config, {11, 11, 10}, *layer.rope);
        }
        if (config.architecture().find("moe") != std::string::npos) {
            ExpertsSpec experts = plainExperts(config);
            experts.sharedUnits = config.size("shared_expert_intermediate_size");
            experts.gatesShared = true;
            useExperts(layer, experts);
        }
    }
    return spec;
}

} // namespace parlor::families
