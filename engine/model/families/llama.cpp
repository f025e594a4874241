#include "engine/model/families/list.h"

namespace parlor::families {

/// Llama 2 and 3.x, SmolLM2 and Falcon3. GGUF also calls Mistral and Mixtral by this name.
ModelSpec llama(const Config& config) {
    if (config.isGguf() && config.count("num_experts") > 0)
        return mixtral(config);
    ModelSpec spec = plainTransformer(config);
    followPermutedGgufRows(config, spec);
    return spec;
}

} // namespace parlor::families
