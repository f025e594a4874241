#include "engine/model/families/deepseek.h"

#include "engine/model/families/list.h"

#include <algorithm>
#include <cmath>

namespace parlor::families {
namespace {

constexpr std::size_t ggufSigmoid = 2;

LatentAttentionSpec latentAttention(const Config& config) {
    LatentAttentionSpec spec{.heads = config.size("num_attention_heads"),
                             .queryRank = config.count("q_lora_rank"),
                             .latentRank = config.size("kv_lora_rank"),
                             .rotatedWidth = config.size("qk_rope_head_dim"),
                             .normEpsilon = 1e-6F}; // transformers fixes it.
    if (config.isGguf()) {
        const std::size_t keyWidth = config.size("attention.key_length_mla", config.size("head_dim"));
        if (keyWidth <= spec.rotatedWidth)
            config.refuse("qk_rope_head_dim", "which is no less than a key's width");
        spec.plainWidth = keyWidth - spec.rotatedWidth;
        spec.valueWidth = config.size("attention.value_length_mla", config.size("attention.value_length"));
    } else {
        spec.plainWidth = config.size("qk_nope_head_dim");
        spec.valueWidth = config.size("v_head_dim");
    }

    // YaRN sharpens the whole score here, and not only its rotated part.
    const Config scaling = ropeParameters(config);
    const double strength = config.isGguf() ? 10 * config.number("rope.scaling.yarn_log_multiplier", 0)
                                            : scaling.number("mscale_all_dim", 0);
    const double gain = yarnGain(scaling.number("factor", 1), strength);
    spec.scale = static_cast<float>(gain * gain / std::sqrt(static_cast<double>(spec.plainWidth + spec.rotatedWidth)));
    return spec;
}

ExpertsSpec experts(const Config& config, bool isV3) {
    ExpertsSpec spec = plainExperts(config);
    spec.sharedUnits = spec.units * config.count("n_shared_experts");
    RouterSpec& router = spec.router;
    router.score = isV3 ? RouterSpec::Score::Sigmoid : RouterSpec::Score::Softmax;
    router.hasChoiceBias = isV3;
    router.groupLeaders = isV3 ? 2 : 1;
    router.normalizes = isV3 && config.flag("norm_topk_prob", !config.isGguf()); // transformers' V2 ignores it.
    router.scale = static_cast<float>(config.number("routed_scaling_factor", isV3 && !config.isGguf() ? 2.5 : 1));

    const std::string method = config.text("topk_method", config.isGguf() ? "group_limited_greedy" : "greedy");
    if (!isV3 && method != "greedy" && method != "group_limited_greedy")
        config.refuse("topk_method");
    if (isV3 || method != "greedy") {
        // Older GGUF files drop the groups. The published models with 160 and 256 experts have them.
        const bool isGrouped = router.experts == 160 || router.experts == 256 || !config.isGguf();
        router.groups = config.size("n_group", isGrouped ? 8 : 1);
        router.chosenGroups = config.size("topk_group", !isGrouped ? 1 : isV3 ? 4 : 3);
    }
    return spec;
}

} // namespace

void useDeepSeekExperts(const Config& config, bool isV3, ModelSpec& spec) {
    const auto types = config.find<std::vector<std::string>>("mlp_layer_types");
    for (std::size_t index = 0; index < spec.layers.size(); ++index) {
        if (types && (index >= types->size() || ((*types)[index] != "sparse" && (*types)[index] != "dense")))
            config.refuse("mlp_layer_types", "which does not make each layer dense or sparse");
        if (types ? (*types)[index] == "sparse" : index >= config.count("first_k_dense_replace", isV3 ? 3 : 0))
            useExperts(spec.layers[index], experts(config, isV3));
    }
}

/// DeepSeek-V2, V2-Lite, V2.5, V3, V3.1 and R1. GGUF also calls GLM-4.7-Flash by this name.
ModelSpec deepSeek(const Config& given) {
    const Config config = given.withDefaults({{"q_lora_rank", given.isGguf() ? 0 : 1536}});
    const bool isV3 = (!config.isGguf() && config.architecture() != "deepseek_v2") ||
                      config.count("expert_gating_func") == ggufSigmoid ||
                      std::ranges::any_of(config.checkpoint().tensors,
                                          [](const auto& entry) { return entry.first.ends_with("exp_probs_b.bias"); });
    ModelSpec spec = plainTransformer(config);
    spec.headIsLikeLastLayer = true;
    const LatentAttentionSpec attention = latentAttention(config);

    Rope rope = readRope(config, attention.rotatedWidth);
    rope.pairing = config.flag("rope_interleave", true) ? Rope::Pairing::Adjacent : Rope::Pairing::Halves;
    if (config.has("rope.scaling.yarn_log_multiplier"))
        rope.gain = 1; // GGUF drops mscale, which equals mscale_all_dim in every published model.

    for (LayerSpec& layer : spec.layers) {
        layer.mixer = attention;
        layer.rope = rope;
    }
    useDeepSeekExperts(config, isV3, spec);
    return spec;
}

} // namespace parlor::families
