#include "engine/model/families/list.h"

namespace parlor::families {

ModelSpec mistral(const Config& given) {
    const Config config = given.withDefaults({{"sliding_window", 4096}, {"num_key_value_heads", 8}});
    ModelSpec spec = plainTransformer(config);
    for (LayerSpec& layer : spec.layers)
        layer.attention().window = config.count("sliding_window");
    return spec;
}

} // namespace parlor::families
