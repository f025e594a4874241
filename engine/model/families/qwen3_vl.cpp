#include "engine/model/families/list.h"

namespace parlor::families {

/// Dense or with experts. For text, its RoPE over time, height and width is the ordinary one.
ModelSpec qwen3Vl(const Config& given) {
    const Config config = given.withDefaults({{"rope_theta", 5e5}});
    if (config.architecture().find("moe") == std::string::npos)
        return qwen3(config);
    ModelSpec spec = qwen3Moe(config);
    for (LayerSpec& layer : spec.layers)
        if (layer.experts)
            layer.experts->router.normalizes = true; // transformers has no norm_topk_prob here.
    return spec;
}

} // namespace parlor::families
