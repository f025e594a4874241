#include "engine/model/families/list.h"

namespace parlor::families {

ModelSpec mixtral(const Config& given) {
    const Config config = given.withDefaults({{"rms_norm_eps", 1e-5}, {"rope_theta", 1e6}, {"num_key_value_heads", 8}});
    ModelSpec spec = plainTransformer(config);
    followPermutedGgufRows(config, spec);
    for (LayerSpec& layer : spec.layers) {
        layer.attention().window = config.count("sliding_window");
        useExperts(layer, plainExperts(config, "intermediate_size"));
    }
    return spec;
}

} // namespace parlor::families
