#pragma once

#include "engine/layers/attention.h"

#include <string>
#include <variant>

namespace parlor {

enum class NormPlacement { Before, After, Both };

struct LayerSpec {
    std::variant<AttentionSpec> mixer;
    std::optional<Rope> rope;
    std::size_t denseUnits = 0; ///< The inner width of the feed-forward.
    Activation activation = Activation::Silu;
    NormPlacement norms = NormPlacement::Before;

    AttentionSpec& attention() { return std::get<AttentionSpec>(mixer); }
};

/// Everything about a model but its weights. A family's file fills it in; no other code knows the families.
struct ModelSpec {
    std::string architecture; ///< As the file spells it.
    std::size_t vocabulary = 0;
    std::size_t width = 0;
    std::size_t trainedContext = 0;
    std::vector<LayerSpec> layers;

    float normEpsilon = 0;
    float normOffset = 0; ///< Added to the stored weights of the norms.
    bool tiedOutput = false;
    float embeddingScale = 1;
    float residualScale = 1; ///< On each block's output.
    float logitScale = 1;
    float logitSoftCap = 0; ///< 0 for none.
};

} // namespace parlor
