#include "engine/model/families/common.h"

#include "engine/base/paths.h"
#include "engine/formats/limits.h"
#include "engine/model/loading/prediction_heads.h"

#include <algorithm>
#include <cmath>

namespace parlor::families {
namespace {

constexpr std::size_t maxLayers = 1024;
constexpr std::size_t maxHeadWidth = 4096;

Activation readActivation(const Config& config, Activation usual) {
    const std::string_view key = config.has("hidden_activation") ? "hidden_activation" : "hidden_act";
    if (!config.has(key))
        return usual;
    const std::string name = config.text(key, "");
    if (name == "silu" || name == "swish")
        return Activation::Silu;
    if (name == "gelu_pytorch_tanh" || name == "gelu_new")
        return Activation::Gelu;
    config.refuse(key);
}

std::size_t readVocabulary(const Config& config) {
    // GGUF may leave the size to the tensor.
    const auto& tensors = config.checkpoint().tensors;
    const auto embedding = tensors.find("token_embd.weight");
    if (!config.isGguf() || embedding == tensors.end() || embedding->second.shape.empty())
        return config.size("vocab_size");
    limits::check(toUtf8(config.checkpoint().path), embedding->second.shape.front(), limits::tokens, "tokens");
    return embedding->second.shape.front();
}

bool tiesOutput(const Config& config) {
    if (config.isGguf())
        return !config.hasTensor("output.weight");
    // A vision model may say one thing, and its text model another that is only a default. Then the tensors tell.
    const bool isSaid = config.flag("tie_word_embeddings");
    if (config.checkpoint().config.get("tie_word_embeddings", isSaid) == isSaid)
        return isSaid;
    return !config.hasTensor("lm_head.weight") && !config.hasTensor("language_model.lm_head.weight");
}

} // namespace

ModelSpec plainTransformer(const Config& config, Activation activation) {
    ModelSpec spec;
    spec.architecture = config.architecture();
    spec.vocabulary = readVocabulary(config);
    spec.width = config.size("hidden_size");
    spec.trainedContext = config.size("max_position_embeddings");
    spec.normEpsilon = static_cast<float>(config.withDefaults({{"rms_norm_eps", 1e-6}}).number("rms_norm_eps"));
    spec.tiedOutput = tiesOutput(config);

    AttentionSpec attention;
    attention.heads = config.size("num_attention_heads");
    attention.headWidth = config.size("head_dim", spec.width / attention.heads);
    if (attention.headWidth == 0 || attention.headWidth > maxHeadWidth)
        config.refuse("head_dim", "and the heads have an impossible width");
    attention.scale = 1 / std::sqrt(static_cast<float>(attention.headWidth));
    const Rope rope = readRope(config, attention.headWidth, "full_attention");

    spec.predictionLayers = isAssistant(config.checkpoint()) ? 0 : config.count("num_nextn_predict_layers");
    const std::size_t skipped = config.isGguf() ? spec.predictionLayers : 0; // GGUF counts them among the layers.
    const std::size_t layers = config.size("num_hidden_layers");
    if (layers <= skipped || layers + spec.predictionLayers > maxLayers)
        config.refuse("num_hidden_layers");
    for (std::size_t layer = 0; layer < layers - skipped; ++layer) {
        const auto count = [&](std::string_view name, std::size_t fallback) {
            return config.has(name) ? config.countForLayer(name, layer) : fallback;
        };
        attention.keyValueHeads = count("num_key_value_heads", attention.heads);
        spec.layers.push_back({.mixer = attention,
                               .rope = rope,
                               .denseUnits = count("intermediate_size", 0),
                               .activation = readActivation(config, activation)});
    }
    return spec;
}

void followPermutedGgufRows(const Config& config, ModelSpec& spec) {
    for (LayerSpec& layer : spec.layers)
        if (config.isGguf() && layer.rope)
            layer.rope->pairing = Rope::Pairing::Adjacent;
}

std::optional<bool> flagForLayer(const Config& config, std::string_view name, std::size_t layer) {
    const auto flags = config.find<std::vector<bool>>(name);
    if (!flags)
        return std::nullopt;
    if (layer >= flags->size())
        config.refuse(name, "which has too few layers");
    return (*flags)[layer];
}

std::optional<bool> listedAsSliding(const Config& config, std::size_t layer) {
    constexpr std::string_view pattern = "attention.sliding_window_pattern";
    if (config.isNumber(pattern))
        return !endsRun(layer, config.size(pattern));
    const auto listed = flagForLayer(config, pattern, layer);
    return listed ? listed : listedAs(config, layer, "sliding_attention");
}

std::optional<bool> listedAs(const Config& config, std::size_t layer, std::string_view other, std::string_view third) {
    const auto types = config.find<std::vector<std::string>>("layer_types");
    if (!types)
        return std::nullopt;
    if (layer >= types->size() ||
        ((*types)[layer] != other && (*types)[layer] != third && (*types)[layer] != "full_attention"))
        config.refuse("layer_types", "which does not give each layer a type that this family has");
    return (*types)[layer] == other;
}

bool endsRun(std::size_t layer, std::size_t period) {
    return (layer + 1) % period == 0;
}

ExpertsSpec plainExperts(const Config& config, std::string_view unitsName) {
    const auto firstOf = [&](std::initializer_list<std::string_view> names) {
        const auto* given = std::ranges::find_if(names, [&](std::string_view name) { return config.has(name); });
        return config.size(given != names.end() ? *given : *names.begin());
    };
    return {.router = {.experts = firstOf({"num_experts", "num_local_experts", "n_routed_experts"}),
                       .chosen = firstOf({"num_experts_per_tok", "top_k_experts"})},
            .units = config.size(unitsName)};
}

bool isQwenExpertLayer(const Config& config, std::size_t layer) {
    const auto dense = config.find<std::vector<std::int64_t>>("mlp_only_layers");
    return !(dense && std::ranges::count(*dense, static_cast<std::int64_t>(layer)) > 0) &&
           endsRun(layer, config.size("decoder_sparse_step", 1)) &&
           !config.hasTensor("blk." + std::to_string(layer) + ".ffn_down.weight");
}

void useExperts(LayerSpec& layer, const ExpertsSpec& experts) {
    layer.denseUnits = 0;
    layer.experts = experts;
}

} // namespace parlor::families
