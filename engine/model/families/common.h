#pragma once

#include "engine/model/loading/rope_config.h"
#include "engine/model/spec.h"

/// What the families' files share.
namespace parlor::families {

/// Llama's design, from the fields that all families have: layers of grouped-query attention with RoPE and a gated
/// feed-forward, each after a norm. A family then changes what differs. `activation` applies where none is named.
ModelSpec plainTransformer(const Config& config, Activation activation = Activation::Silu);

/// For the families whose query and key rows the GGUF converter reorders, so that RoPE's pairs lie side by side.
void followPermutedGgufRows(const Config& config, ModelSpec& spec);

/// A layer's entry in one of GGUF's lists of flags; empty if there is no such list.
std::optional<bool> flagForLayer(const Config& config, std::string_view name, std::size_t layer);

/// Whether layer_types (or GGUF's pattern) makes a layer a sliding one; empty if neither is given.
std::optional<bool> listedAsSliding(const Config& config, std::size_t layer);

/// Whether layer_types gives a layer the type `other`, where the only alternatives are full attention and `third`.
std::optional<bool> listedAs(const Config& config, std::size_t layer, std::string_view other,
                             std::string_view third = "full_attention");

/// Whether a layer ends one of the runs of `period` layers.
bool endsRun(std::size_t layer, std::size_t period);

/// The count of experts, of chosen ones and of their units, with a normalised softmax router.
ExpertsSpec plainExperts(const Config& config, std::string_view unitsName = "moe_intermediate_size");

/// Whether mlp_only_layers and decoder_sparse_step, or GGUF's tensors, leave a layer its experts.
bool isQwenExpertLayer(const Config& config, std::size_t layer);

/// Replaces a layer's dense feed-forward.
void useExperts(LayerSpec& layer, const ExpertsSpec& experts);

} // namespace parlor::families
