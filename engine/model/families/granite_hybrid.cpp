#include "engine/model/families/list.h"
#include "engine/model/families/mamba2_settings.h"

namespace parlor::families {
namespace {

bool isMambaInGranite(const Config& config, std::size_t index, LayerSpec& layer) {
    if (config.isGguf())
        return layer.attention().keyValueHeads == 0;
    const auto types = config.find<std::vector<std::string>>("layer_types");
    if (!types)
        return true;
    const std::string type = index < types->size() ? (*types)[index] : "";
    if (type != "mamba" && type != "linear_attention" && type != "attention" && type != "full_attention")
        config.refuse("layer_types", "which does not give each layer a type that this family has");
    return type == "mamba" || type == "linear_attention";
}

} // namespace

/// Granite 4.0. GGUF calls one that has only attention `granite`, or with experts `granitemoe`.
ModelSpec graniteHybrid(const Config& given) {
    const Config config = given.isGguf() ? given
                                         : given.withDefaults({{"num_local_experts", 8},
                                                               {"num_experts_per_tok", 2},
                                                               {"shared_intermediate_size", 1024},
                                                               {"mamba_n_heads", 128},
                                                               {"mamba_n_groups", 1},
                                                               {"mamba_d_state", 256},
                                                               {"mamba_d_conv", 4}});
    ModelSpec spec = granite(config);
    // The converter gives Bamba the same architecture, without Granite's scales.
    if (config.isGguf() && !config.has("attention_multiplier"))
        config.refuse("attention_multiplier", "as in Bamba, which Parlor cannot run");
    const bool hasRope = config.isGguf() ? config.flag("rope.scaling.finetuned", true)
                                         : config.text("position_embedding_type", "nope") == "rope";

    for (std::size_t index = 0; index < spec.layers.size(); ++index) {
        LayerSpec& layer = spec.layers[index];
        const bool isMamba = isMambaInGranite(config, index, layer);
        if (isMamba)
            layer.mixer =
                readMamba2(config, {"mamba_n_heads", "mamba_n_groups", "mamba_d_state", "mamba_d_conv", "hidden_act"},
                           config.size("mamba_expand", 2) * spec.width);
        if (isMamba || !hasRope)
            layer.rope.reset();
    }
    return spec;
}

} // namespace parlor::families
