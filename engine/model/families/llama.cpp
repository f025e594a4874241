#include "engine/model/families/common.h"

namespace parlor::families {

/// Llama 2 and 3.x, and SmolLM2.
ModelSpec llama(const Config& config) {
    ModelSpec spec = plainTransformer(config);
    followPermutedGgufRows(config, spec);
    return spec;
}

} // namespace parlor::families
