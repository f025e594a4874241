#pragma once

#include "engine/model/spec.h"
#include "engine/vision/tower_settings.h"

namespace parlor {

/// Throws an Error for a tower that Parlor does not know, or that belongs to another kind of text model.
TowerSpec readTowerSpec(const TowerSettings& settings, const ModelSpec& text);

/// Whether models of its kind are published with towers.
bool mayHaveTower(const ModelSpec& text);

namespace towers {

TowerSpec gemma3(const TowerSettings& settings);
TowerSpec gemma4(const TowerSettings& settings);
TowerSpec lfm2(const TowerSettings& settings);
TowerSpec qwen3(const TowerSettings& settings);
TowerSpec smolVlm(const TowerSettings& settings);

} // namespace towers
} // namespace parlor
