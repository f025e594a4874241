#include "engine/model/families/list.h"

namespace parlor::families {

ModelSpec smolLm3(const Config& given) {
    const Config config =
        given.withDefaults({{"rope_theta", 2e6}, {"tie_word_embeddings", 1}, {"num_key_value_heads", 4}});
    ModelSpec spec = plainTransformer(config);
    followPermutedGgufRows(config, spec);
    for (std::size_t index = 0; index < spec.layers.size(); ++index) {
        LayerSpec& layer = spec.layers[index];
        // Despite its name, the list has a 1 for each layer with RoPE. Older GGUF files drop it.
        const bool rotates = config.has("no_rope_layers") ? config.countForLayer("no_rope_layers", index) != 0
                                                          : !endsRun(index, config.size("no_rope_layer_interval", 4));
        if (!flagForLayer(config, "attention.rope_pattern", index).value_or(rotates))
            layer.rope.reset();
        if (listedAsSliding(config, index).value_or(config.flag("use_sliding_window") && !layer.rope))
            layer.attention().window = config.count("sliding_window");
    }
    return spec;
}

} // namespace parlor::families
