#include "engine/model/families/list.h"

namespace parlor::families {
namespace {

/// Of layer_rope_theta, transformers heeds only whether an entry is 0. GGUF drops it.
bool glimmerLayerRotates(const Config& config, std::size_t layer, bool usual) {
    const auto bases = config.find<std::vector<double>>("layer_rope_theta");
    if (bases && layer >= bases->size())
        config.refuse("layer_rope_theta", "which has too few layers");
    return bases ? (*bases)[layer] != 0 : usual;
}

} // namespace

ModelSpec museGlimmer(const Config& given) {
    const Config config = given.withDefaults({{"rms_norm_eps", 1e-5},
                                              {"head_dim", 128},
                                              {"num_key_value_heads", 2},
                                              {"sliding_window", 2048},
                                              {"output_multiplier", 0.19611613513818404},
                                              {"final_logit_softcapping", 20}});
    ModelSpec spec = plainTransformer(config);
    followPermutedGgufRows(config, spec);
    spec.normsEmbedding = true;
    spec.normOffset = config.isGguf() ? 0 : 1;
    spec.offsetsFinalNorm = false;
    spec.laterNormEpsilon = static_cast<float>(config.number("post_norm_eps", 1e-8)); // GGUF drops it.
    spec.logitScale = static_cast<float>(config.number("output_multiplier"));
    spec.logitSoftCap = static_cast<float>(config.number("final_logit_softcapping"));

    for (std::size_t index = 0; index < spec.layers.size(); ++index) {
        LayerSpec& layer = spec.layers[index];
        layer.norms = NormPlacement::Both;
        AttentionSpec& attention = layer.attention();
        attention.outputGate = AttentionSpec::OutputGate::EachNumber;
        // The converter gives the norms weights, and puts the queries' factor in them.
        attention.queryKeyNorm = AttentionSpec::QueryKeyNorm::EachHead;
        if (!config.isGguf()) {
            attention.queryKeyNorm = AttentionSpec::QueryKeyNorm::EachHeadWithoutWeights;
            attention.scale *= static_cast<float>(config.number("qk_scale_factor", 3.87));
        }
        const bool usuallySlides = (spec.layers.size() - 1 - index) % 4 != 0;
        const bool slides = listedAsSliding(config, index).value_or(usuallySlides);
        attention.window = slides ? config.size("sliding_window") : 0;
        if (!glimmerLayerRotates(config, index, config.isGguf() ? slides : usuallySlides))
            layer.rope.reset();
    }
    return spec;
}

} // namespace parlor::families
