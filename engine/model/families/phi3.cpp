#include "engine/model/families/list.h"

namespace parlor::families {

/// Phi-3, 3.5 and 4. Their fused projections come with the tensors.
ModelSpec phi3(const Config& given) {
    const Config config = given.withDefaults({{"rms_norm_eps", 1e-5}});
    ModelSpec spec = plainTransformer(config);
    for (LayerSpec& layer : spec.layers)
        layer.attention().window = config.count("sliding_window");
    return spec;
}

} // namespace parlor::families
