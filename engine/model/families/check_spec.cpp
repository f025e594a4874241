#include "engine/model/families/check_spec.h"

#include "engine/base/paths.h"
#include "engine/formats/limits.h"

#include <algorithm>

namespace parlor {
namespace {

void checkActivations(const Config& config, std::size_t numbers, std::string_view things) {
    limits::check(toUtf8(config.checkpoint().path), numbers, limits::activations, things);
}

void checkHeads(const Config& config, std::size_t heads, std::size_t width) {
    limits::check(toUtf8(config.checkpoint().path), width, limits::headWidth, "numbers in a head");
    checkActivations(config, heads * width, "numbers in all the heads of a layer");
}

void checkMixer(const Config& config, const AttentionSpec& attention) {
    if (attention.keyValueHeads == 0 || attention.heads % attention.keyValueHeads != 0)
        config.refuse("num_key_value_heads", "which does not divide the number of heads");
    checkHeads(config, attention.heads, attention.headWidth);
}

void checkMixer(const Config& config, const LatentAttentionSpec& attention) {
    checkHeads(config, attention.heads,
               std::max({attention.plainWidth + attention.rotatedWidth, attention.valueWidth, attention.latentRank}));
    checkActivations(config, attention.queryRank, "numbers in a low-rank query");
}

void checkMixer(const Config& config, const GatedDeltaSpec& delta) {
    if (delta.valueHeads % delta.keyHeads != 0)
        config.refuse("linear_num_key_heads", "which does not divide the number of value heads");
    checkHeads(config, delta.valueHeads, std::max(delta.keyWidth, delta.valueWidth));
}

void checkMixer(const Config& config, const Mamba2Spec& mamba) {
    checkHeads(config, mamba.heads, mamba.valueWidth);
    checkHeads(config, mamba.groups, mamba.keyWidth);
}

void checkMixer(const Config& /*config*/, const NoMixer& /*none*/) {}

/// It is as wide as the model.
void checkMixer(const Config& /*config*/, const ShortConvolutionSpec& /*convolution*/) {}

void checkExperts(const Config& config, const ExpertsSpec& experts, std::size_t width) {
    const RouterSpec& router = experts.router;
    if (router.experts % router.groups != 0 || router.chosenGroups > router.groups)
        config.refuse("n_group", "which does not fit the number of experts");
    if (router.chosen > router.experts / router.groups * router.chosenGroups)
        config.refuse("num_experts_per_tok", "which is more than there are to choose from");
    checkActivations(config,
                     router.chosen * std::max({experts.units, experts.latentWidth, width}) + experts.sharedUnits,
                     "numbers in the experts of one token");
}

} // namespace

void checkSpec(const Config& config, const ModelSpec& spec) {
    checkActivations(config, spec.layers.size() * spec.layerEmbeddingWidth, "numbers in the layers' own embeddings");
    for (const LayerSpec& layer : spec.layers) {
        std::visit([&](const auto& mixer) { checkMixer(config, mixer); }, layer.mixer);
        if (const auto* attention = std::get_if<AttentionSpec>(&layer.mixer);
            attention != nullptr && layer.rope && 2 * layer.rope->frequencies.size() > attention->headWidth)
            config.refuse("head_dim", "but RoPE needs an even number");
        checkActivations(config, layer.denseUnits, "numbers in a feed-forward");
        if (layer.experts)
            checkExperts(config, *layer.experts, spec.width);
        else if (layer.denseUnits == 0 && !layer.isMixerAlone)
            config.refuse("intermediate_size", "but the model needs it");
    }
}

} // namespace parlor
