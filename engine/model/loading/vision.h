#pragma once

#include "engine/formats/checkpoint.h"

/// Tells a vision model that Parlor cannot run from a damaged model of a family that it knows.
namespace parlor {

/// Whether a tensor belongs to a tower for pictures or sound, or to the projection from one.
bool isTowerTensor(std::string_view name);

/// Throws if the checkpoint is a vision model.
void refuseIfVisionModel(const Checkpoint& checkpoint);

/// Throws if it is a vision model of another name than the text model inside it. Those run where that model is whole
/// and unchanged, so call this only once it has turned out not to be.
void refuseIfVisionWrapper(const Checkpoint& checkpoint);

} // namespace parlor
