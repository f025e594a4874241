#include "engine/model/families/list.h"
#include "engine/model/families/mamba2_settings.h"

namespace parlor::families {
namespace {

/// A letter for each layer: M for Mamba, * for attention, - for a dense feed-forward and E for experts.
std::string layerLetters(const Config& config) {
    static const std::map<std::string, char> letterOf{{"mamba", 'M'},     {"linear_attention", 'M'}, {"mlp", '-'},
                                                      {"attention", '*'}, {"full_attention", '*'},   {"moe", 'E'}};
    const auto types = config.find<std::vector<std::string>>("layers_block_type");
    const std::string_view key = types ? "layers_block_type" : "hybrid_override_pattern";
    std::string letters = types ? "" : config.text(key, "");
    for (const std::string& type : types.value_or(std::vector<std::string>()))
        letters += letterOf.contains(type) ? letterOf.at(type) : '?';
    if (letters.find_first_not_of("M*-E") != std::string::npos || letters.find_first_of("M*") == std::string::npos ||
        letters.size() != config.size("num_hidden_layers", letters.size()))
        config.refuse(key, "which does not give each layer a type that this family has");
    return letters;
}

/// GGUF tells a layer's type by which of its sizes are 0.
char letterInGguf(const Config& config, LayerSpec& layer) {
    if (layer.denseUnits > 0)
        return config.count("n_routed_experts") > 0 ? 'E' : '-';
    return layer.attention().keyValueHeads > 0 ? '*' : 'M';
}

ExpertsSpec nemotronExperts(const Config& config) {
    ExpertsSpec spec = plainExperts(config);
    spec.sharedUnits = config.size("moe_shared_expert_intermediate_size");
    spec.latentWidth = config.count("moe_latent_size");
    RouterSpec& router = spec.router;
    router.score = RouterSpec::Score::Sigmoid;
    router.hasChoiceBias = true;
    router.groups = config.size("n_group", 1);
    router.chosenGroups = config.size("topk_group", 1);
    router.groupLeaders = 2;
    router.normalizes = config.flag("norm_topk_prob", true);
    router.scale = static_cast<float>(config.number("routed_scaling_factor", 1));
    return spec;
}

} // namespace

/// Nemotron-H, Nemotron Nano 2 and Nemotron 3. A layer is a mixer or a feed-forward alone, and none has RoPE.
ModelSpec nemotronH(const Config& given) {
    const std::string letters = given.isGguf() ? "" : layerLetters(given);
    // GGUF has the epsilon under the key of a LayerNorm's, of an RMSNorm's, or under both.
    const bool hasOnlyRmsKey = given.isGguf() && !given.has("layer_norm_epsilon");
    const double epsilon = hasOnlyRmsKey ? given.number("rms_norm_eps") : given.number("layer_norm_epsilon", 1e-5);
    const Config config = given.withDefaults({{"num_hidden_layers", static_cast<double>(letters.size())},
                                              {"head_dim", 128},
                                              {"num_key_value_heads", 8},
                                              {"attention.layer_norm_rms_epsilon", epsilon}});
    ModelSpec spec = plainTransformer(config);
    spec.normEpsilon = static_cast<float>(epsilon);
    if (config.text("mlp_hidden_act", "relu2") != "relu2")
        config.refuse("mlp_hidden_act");

    for (std::size_t index = 0; index < spec.layers.size(); ++index) {
        LayerSpec& layer = spec.layers[index];
        const char letter = config.isGguf() ? letterInGguf(config, layer) : letters[index];
        layer.rope.reset();
        layer.activation = Activation::SquaredRelu;
        layer.isGated = false;
        layer.isMixerAlone = letter == 'M' || letter == '*';
        if (layer.isMixerAlone)
            layer.denseUnits = 0;
        else
            layer.mixer = NoMixer();
        if (letter == 'E')
            useExperts(layer, nemotronExperts(config));
        if (letter == 'M')
            layer.mixer =
                readMamba2(config, {"mamba_num_heads", "n_groups", "ssm_state_size", "conv_kernel", "mamba_hidden_act"},
                           config.size("mamba_num_heads") * config.size("mamba_head_dim", 64));
    }
    return spec;
}

} // namespace parlor::families
