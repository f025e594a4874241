#include "engine/model/families/list.h"
#include "engine/model/loading/rope_config.h"

namespace parlor::families {

/// Dense or with experts.
ModelSpec qwen3Vl(const Config& given) {
    const Config config = given.withDefaults({{"rope_theta", 5e5}});
    ModelSpec spec = config.architecture().find("moe") == std::string::npos ? qwen3(config) : qwen3Moe(config);
    for (LayerSpec& layer : spec.layers) {
        if (layer.rope)
            interleaveAxes(config, {24, 20, 20}, *layer.rope);
        if (layer.experts)
            layer.experts->router.normalizes = true; // transformers has no norm_topk_prob here.
    }
    return spec;
}

} // namespace parlor::families
