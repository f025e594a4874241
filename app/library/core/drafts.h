#pragma once

#include "engine/session/engine.h"

namespace parlor::app {

/// Of a token's time. Dearer guesses gain too little for the memory that they take.
inline constexpr double dearestGuess = 0.2;

/// Going by its size alone. Tables of embeddings are padded differently.
inline bool hasLikeVocabulary(int vocabulary, const ModelInfo& model) {
    return std::abs(vocabulary - model.vocabulary) <= model.vocabulary / 100;
}

/// The model's prediction head, beside its file or in the library; or else the library's smallest model with its
/// vocabulary, if that is small enough to save time. Any thread may call it.
std::optional<ModelFile> findDraft(const ModelFile& model);

} // namespace parlor::app
