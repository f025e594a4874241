#pragma once

#include "engine/layers/attention.h"
#include "engine/layers/convolution.h"
#include "engine/layers/experts.h"
#include "engine/layers/gated_delta.h"
#include "engine/layers/latent_attention.h"
#include "engine/layers/mamba2.h"

#include <string>
#include <variant>

namespace parlor {

enum class NormPlacement { Before, After, Both };

/// Whether the tokens of a picture see those of it that follow them.
enum class PictureView { Causal, Whole, WholeInWindows };

struct LayerSpec {
    std::variant<AttentionSpec, LatentAttentionSpec, GatedDeltaSpec, ShortConvolutionSpec, Mamba2Spec, NoMixer> mixer;
    std::optional<Rope> rope;
    std::optional<std::size_t> cacheOwner = {}; ///< The earlier layer whose cache it reads, having none of its own.
    std::size_t denseUnits = 0;                 ///< The inner width of the dense feed-forward; 0 for none.
    std::optional<ExpertsSpec> experts = {};
    Activation activation = Activation::Silu;
    NormPlacement norms = NormPlacement::Before;
    bool isGated = true;       ///< Otherwise a feed-forward is down(activation(up(x))).
    bool isMixerAlone = false; ///< No feed-forward follows.

    AttentionSpec& attention() { return std::get<AttentionSpec>(mixer); }
};

/// The main model of a prediction head.
struct FollowedModel {
    std::size_t width = 0;
    std::size_t layers = 0; ///< 0 for an assistant, which has a file of its own and reads that model's caches.
};

/// Everything about a model but its weights. A family's file fills it in; the forward pass knows no family.
struct ModelSpec {
    std::string architecture; ///< As the file spells it.
    std::size_t vocabulary = 0;
    std::size_t width = 0;
    std::size_t trainedContext = 0;
    std::vector<LayerSpec> layers;
    std::size_t predictionLayers = 0;     ///< Multi-token prediction layers after those. At most the first is run.
    bool headIsLikeLastLayer = false;     ///< Otherwise none is.
    std::optional<FollowedModel> follows; ///< Set if this is itself a prediction head.
    std::size_t layerEmbeddingWidth = 0;  ///< Of each layer's own embedding; 0 for none.
    bool scalesLayers = false;            ///< Each layer's output has a learned factor.

    PictureView pictureView = PictureView::Causal;

    float normEpsilon = 0;
    std::optional<float> laterNormEpsilon; ///< Of the norms after a block, where they have their own.
    float normOffset = 0;                  ///< Added to the stored weights of the norms.
    bool offsetsFinalNorm = true;
    bool normsEmbedding = false; ///< Without weights.
    bool tiedOutput = false;
    float embeddingScale = 1;
    float residualScale = 1; ///< On each block's output.
    float logitScale = 1;
    float logitSoftCap = 0; ///< 0 for none.

    bool readsMainCaches() const { return follows && follows->layers == 0; }
    /// Of a final row: what a head is given for each token, from the last layer and the final norm.
    std::size_t finalWidth() const { return follows ? follows->width : width; }
    /// For each layer.
    std::vector<CacheShape> cacheShapes() const;
    /// The most tokens that a sequence has before it is a long one, which LongRoPE rotates otherwise from its first
    /// token on. SIZE_MAX for the other models.
    std::size_t longestShortSequence() const;
};

} // namespace parlor
