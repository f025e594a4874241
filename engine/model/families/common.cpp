#include "engine/model/families/common.h"

#include <cmath>

namespace parlor::families {
namespace {

constexpr std::size_t maxLayers = 1024;
constexpr std::size_t maxHeadWidth = 4096;

Activation readActivation(const Config& config) {
    const std::string_view key = config.has("hidden_activation") ? "hidden_activation" : "hidden_act";
    const std::string name = config.text(key, "silu");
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
    return embedding != tensors.end() && !embedding->second.shape.empty() ? embedding->second.shape.front()
                                                                          : config.size("vocab_size");
}

} // namespace

ModelSpec plainTransformer(const Config& config, const Defaults& defaults) {
    ModelSpec spec;
    spec.architecture = config.architecture();
    spec.vocabulary = readVocabulary(config);
    spec.width = config.size("hidden_size");
    spec.trainedContext = config.size("max_position_embeddings");
    // A GGUF file that lost its epsilon does not say which model it came from, so no default is safe.
    spec.normEpsilon = static_cast<float>(config.isGguf() ? config.number("rms_norm_eps")
                                                          : config.number("rms_norm_eps", defaults.normEpsilon));
    spec.tiedOutput = config.isGguf() ? !config.checkpoint().tensors.contains("output.weight")
                                      : config.flag("tie_word_embeddings", defaults.tiedOutput);

    AttentionSpec attention;
    attention.heads = config.size("num_attention_heads");
    attention.keyValueHeads = config.size("num_key_value_heads", attention.heads);
    if (attention.heads % attention.keyValueHeads != 0)
        config.refuse("num_key_value_heads", "which does not divide the number of heads");
    attention.headWidth =
        config.size("head_dim", defaults.headWidth > 0 ? defaults.headWidth : spec.width / attention.heads);
    if (attention.headWidth == 0 || attention.headWidth > maxHeadWidth)
        config.refuse("head_dim", "and the heads have an impossible width");
    attention.scale = 1 / std::sqrt(static_cast<float>(attention.headWidth));

    const std::size_t layers = config.size("num_hidden_layers");
    if (layers > maxLayers)
        config.refuse("num_hidden_layers");
    spec.layers.assign(layers, {.mixer = attention,
                                .rope = readRope(config, attention.headWidth, defaults.rope),
                                .denseUnits = config.size("intermediate_size"),
                                .activation = readActivation(config)});
    return spec;
}

void followPermutedGgufRows(const Config& config, ModelSpec& spec) {
    for (LayerSpec& layer : spec.layers)
        if (config.isGguf() && layer.rope)
            layer.rope->pairing = Rope::Pairing::Adjacent;
}

} // namespace parlor::families
