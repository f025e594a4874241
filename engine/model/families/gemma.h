#pragma once

#include "engine/model/families/common.h"

/// What Gemma 2, 3 and 4 share.
namespace parlor::families {

/// With every layer global.
ModelSpec gemmaTransformer(const Config& config);

/// Before Gemma 4, norms multiply by 1 + w, and the scores' scale is a setting. GGUF drops it: it follows the heads'
/// width in every published size but 27B, which is known by its `layersOf27B`.
void scaleAsEarlierGemmas(const Config& config, ModelSpec& spec, std::size_t layersOf27B);

/// Gives a layer the window, and the RoPE that the global layers' scaling does not touch.
void makeGemmaLayerLocal(const Config& config, LayerSpec& layer);

} // namespace parlor::families
