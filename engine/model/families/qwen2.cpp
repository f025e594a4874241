#include "engine/model/families/list.h"

namespace parlor::families {

/// Qwen2 and 2.5, and the DeepSeek-R1 distillations into them. Their biases come with the tensors.
ModelSpec qwen2(const Config& given) {
    const Config config = given.withDefaults({{"sliding_window", 4096}, {"max_window_layers", 28}});
    ModelSpec spec = plainTransformer(config);
    if (config.flag("use_sliding_window"))
        for (std::size_t index = 0; index < spec.layers.size(); ++index)
            if (listedAsSliding(config, index).value_or(index >= config.count("max_window_layers")))
                spec.layers[index].attention().window = config.count("sliding_window");
    return spec;
}

} // namespace parlor::families
