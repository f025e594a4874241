#pragma once

#include "engine/drafting/draft_costs.h"
#include "engine/model/spec.h"
#include "engine/session/engine.h"

namespace parlor {

/// What a model's guesses would come from, before anything is loaded.
struct DraftPlan {
    const ModelFile::Contents* file; ///< The draft's, or the main model's own.
    ModelSpec spec;                  ///< Of a whole model, or of a head.
    Quantization quantize;
    std::uint64_t fileBytes;
    std::uint64_t loadedBytes;
    double guessCost; ///< As in DraftCosts, from the bytes that are read.
};

/// With `draft`, or else with the model's own head. Empty if there is neither. Throws an Error if `draft` is a head for
/// another model.
std::optional<DraftPlan> planDraft(const ModelFile::Contents& main, const ModelFile::Contents* draft,
                                   Quantization ofMain, Quantization ofDraft);

/// Throws an Error unless the two have the same vocabulary.
void checkDraft(const ModelFile::Contents& main, const ModelFile::Contents& draft);

DraftCosts typicalDraftCosts(const ModelInfo& main, const std::optional<DraftPlan>& plan);

} // namespace parlor
