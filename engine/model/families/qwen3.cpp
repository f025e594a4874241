#include "engine/model/families/list.h"

namespace parlor::families {

ModelSpec qwen3(const Config& config) {
    ModelSpec spec = qwen2(config.withDefaults({{"head_dim", 128}}));
    for (LayerSpec& layer : spec.layers)
        layer.attention().queryKeyNorm = AttentionSpec::QueryKeyNorm::EachHead;
    return spec;
}

} // namespace parlor::families
