#pragma once

#include "engine/formats/checkpoint.h"

namespace parlor {

/// Whether an mmproj file's name leaves open that it belongs to the model of that name.
bool projectorNameSuits(const std::string& projector, const std::string& model);

/// The mmproj files that may belong to a GGUF model, the likeliest first: the one that Ollama lists with it, or those
/// beside it whose names are the model's own or name no model. Only their shapes can tell more.
std::vector<std::filesystem::path> projectorsBeside(const Checkpoint& model);

} // namespace parlor
