#pragma once

#include "engine/model/families/common.h"

/// What Gemma 3 and 4 share.
namespace parlor::families {

/// With every layer global.
ModelSpec gemmaTransformer(const Config& config);

/// Gives a layer the window, and the RoPE that the global layers' scaling does not touch.
void makeGemmaLayerLocal(const Config& config, LayerSpec& layer);

} // namespace parlor::families
