#include "engine/model/families/list.h"

namespace parlor::families {

ModelSpec gptOss(const Config& given) {
    // Older GGUF files drop YaRN's "truncate", which the published models turn off.
    const Config config = given.withDefaults({{"rms_norm_eps", 1e-5},
                                              {"rope_theta", 150000},
                                              {"head_dim", 64},
                                              {"sliding_window", 128},
                                              {"truncate", given.isGguf() ? 0 : 1}});
    for (const auto& [name, fixed] : {std::pair{"swiglu_limit", 7.0}, std::pair{"swiglu_alpha", 1.702}})
        if (config.number(name, fixed) != fixed)
            config.refuse(name);
    if (!ropeParameters(config).has("factor") && !ropeParameters(config).has("rope_type"))
        config.refuse("rope_scaling", "but the model needs it");

    ModelSpec spec = plainTransformer(config);
    ExpertsSpec experts = plainExperts(config, "intermediate_size");
    experts.interleavesGateAndUp = config.architecture() != "gpt-oss"; // "gptoss" is Ollama's older form.
    for (std::size_t index = 0; index < spec.layers.size(); ++index) {
        LayerSpec& layer = spec.layers[index];
        layer.attention().hasSinkLogits = true;
        if (listedAsSliding(config, index).value_or(!endsRun(index, 2)))
            layer.attention().window = config.count("sliding_window");
        layer.activation = Activation::ClampedSilu;
        useExperts(layer, experts);
    }
    return spec;
}

} // namespace parlor::families
