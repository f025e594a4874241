#pragma once

#include "engine/formats/checkpoint.h"
#include "engine/model/spec.h"

namespace parlor {

/// Asks the checkpoint's family for its spec. Throws an Error that names an unknown architecture.
ModelSpec readSpec(const Checkpoint& checkpoint);

bool makesEmbeddings(const Checkpoint& checkpoint);
/// Whether its layers end in a head that gives a text scores, as a reranker's do.
bool hasClassifier(const Checkpoint& checkpoint);
/// As readSpec(), but the model may be one that makes embeddings.
ModelSpec readSpecOfAnyUse(const Checkpoint& checkpoint);

} // namespace parlor
