#pragma once

#include "engine/formats/checkpoint.h"
#include "engine/model/spec.h"

/// A prediction head is a small model that guesses a token from the one before it, and from the final row that a main
/// model made of the text before that. It is a layer in the main model's own file or, for Gemma 4, an assistant.
namespace parlor {

bool isAssistant(const Checkpoint& checkpoint);

/// What the names of a prediction layer's tensors start with; nothing if the checkpoint has no such layer.
std::vector<std::string> prefixesOfHead(const Checkpoint& checkpoint, std::size_t mainLayers);

/// Of the head in a checkpoint with that spec. Empty if it has none, or one that Parlor does not run.
std::optional<ModelSpec> readHeadSpec(const Checkpoint& checkpoint, const ModelSpec& spec);

/// With each of an assistant's layers given the cache that it reads. Empty if the head was made for another model.
std::optional<ModelSpec> fitHead(ModelSpec head, const ModelSpec& main);

} // namespace parlor
