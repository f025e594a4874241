#pragma once

#include "engine/formats/checkpoint.h"

namespace parlor {

/// How the rows of a text's tokens become one.
enum class Pooling { Mean, First, Last, Largest };

/// What an embedding model's files say about its use, beyond its layers.
struct EmbeddingConventions {
    Pooling pooling = Pooling::Mean;
    bool statesPooling = false; ///< Otherwise it may never have been trained to embed.
    bool normalizes = false;
    bool lowersCase = false;
    std::size_t longestText = SIZE_MAX;

    std::string plainPrefix;
    std::string queryPrefix;
    std::string passagePrefix;
};

/// `name` is the model's, by which some families' prefixes are known. Throws an Error for a step that Parlor lacks.
EmbeddingConventions readConventions(const Checkpoint& checkpoint, const std::string& name);

} // namespace parlor
