#pragma once

#include "engine/model/loading/rope_config.h"
#include "engine/model/spec.h"

/// What the families' files share.
namespace parlor::families {

/// What transformers uses for a family where its configuration is silent.
struct Defaults {
    double normEpsilon = 1e-6;
    bool tiedOutput = false;
    std::size_t headWidth = 0; ///< 0 divides the width among the heads.
    RopeDefaults rope = {};
};

/// Llama's design, from the fields that all families share: equal layers of grouped-query attention with RoPE and a
/// gated feed-forward, each after a norm. A family then changes what differs.
ModelSpec plainTransformer(const Config& config, const Defaults& defaults = {});

/// For the families whose query and key rows the GGUF converter reorders, so that RoPE's pairs lie side by side.
void followPermutedGgufRows(const Config& config, ModelSpec& spec);

} // namespace parlor::families
