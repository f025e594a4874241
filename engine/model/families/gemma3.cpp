#include "engine/model/families/gemma.h"
#include "engine/model/families/list.h"

namespace parlor::families {

ModelSpec gemma3(const Config& given) {
    // The multimodal checkpoints leave out every value that is transformers' default.
    const Config config = given.withDefaults({{"vocab_size", 262208},
                                              {"hidden_size", 2304},
                                              {"intermediate_size", 9216},
                                              {"num_hidden_layers", 26},
                                              {"num_attention_heads", 8},
                                              {"num_key_value_heads", 4},
                                              {"head_dim", 256},
                                              {"max_position_embeddings", 131072},
                                              {"tie_word_embeddings", 1},
                                              {"sliding_window", 4096},
                                              {"rope_theta", 1e6}});
    ModelSpec spec = gemmaTransformer(config);
    scaleAsEarlierGemmas(config, spec, 62);

    // GGUF drops the window where no layer has one.
    const bool hasWindows = !given.isGguf() || given.has("sliding_window");
    const std::size_t period = config.size("sliding_window_pattern", config.size("_sliding_window_pattern", 6));

    for (std::size_t index = 0; index < spec.layers.size(); ++index) {
        if (hasWindows && listedAsSliding(config, index).value_or(!endsRun(index, period)))
            makeGemmaLayerLocal(config, spec.layers[index]);
    }
    spec.pictureView = PictureView::Whole;
    return spec;
}

} // namespace parlor::families
