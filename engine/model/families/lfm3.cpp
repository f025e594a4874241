#include "engine/model/families/list.h"

namespace parlor::families {

/// Short convolutions between layers of gated attention, every other one of which has a window.
ModelSpec lfm3(const Config& given) {
    const Config config = given.withDefaults({{"tie_word_embeddings", 1},
                                              {"head_dim", 128},
                                              {"num_key_value_heads", 4},
                                              {"rope_theta", 1e6},
                                              {"sliding_window", 256}});
    for (const std::string_view name : {"layer_types", "rope_parameters"})
        if (!config.isGguf() && !config.has(name))
            config.refuse(name, "but the model needs it");
    ModelSpec spec = plainTransformer(config);
    if (!config.isGguf())
        spec.normEpsilon = static_cast<float>(config.number("norm_eps", config.number("rms_norm_eps", 1e-5)));
    const bool hasLaterNorms =
        config.isGguf() ? config.hasTensor("blk.0.post_attention_norm.weight") : config.flag("use_sandwich_norm", true);

    for (std::size_t index = 0; index < spec.layers.size(); ++index) {
        LayerSpec& layer = spec.layers[index];
        layer.norms = hasLaterNorms ? NormPlacement::Both : NormPlacement::Before;
        AttentionSpec& attention = layer.attention();
        // GGUF marks a convolution layer by its having no key heads.
        if (listedAs(config, index, "conv", "sliding_attention").value_or(attention.keyValueHeads == 0)) {
            layer.mixer = ShortConvolutionSpec{.taps = config.size("conv_L_cache", 7), .channels = spec.width};
            layer.rope.reset();
            continue;
        }
        attention.queryKeyNorm = AttentionSpec::QueryKeyNorm::EachHead;
        if (config.flag("use_attention_gate", true))
            attention.outputGate = AttentionSpec::OutputGate::EachHead;
        const auto isSliding = listedAsSliding(config, index);
        if (!isSliding)
            config.refuse("attention.sliding_window_pattern", "but the model needs it");
        attention.window = *isSliding ? config.size("sliding_window") : 0;
        layer.rope = *isSliding ? readSlidingRope(config, attention.headWidth, 1e4)
                                : readProportionalRope(config, attention.headWidth, "full_attention");
    }
    return spec;
}

} // namespace parlor::families
