#include "engine/model/families/gemma.h"
#include "engine/model/families/list.h"
#include "engine/model/loading/prediction_heads.h"

#include <fmt/core.h>

namespace parlor::families {
namespace {

/// Global layers have wider heads, and may have fewer of them. GGUF's plain keys are theirs already.
void shapeGlobalLayer(const Config& config, std::size_t index, LayerSpec& layer) {
    AttentionSpec& attention = layer.attention();
    const auto has = [&](const char* name) { return config.hasTensor(fmt::format("blk.{}.{}.weight", index, name)); };
    attention.valuesAreKeys = config.isGguf() ? !has("attn_v") && !has("attn_qkv") : config.flag("attention_k_eq_v");
    if (config.isGguf())
        return;
    if (config.has("per_layer_config")) {
        const Config layers = config.section("per_layer_config");
        const Config own = layers.section(fmt::format("{:0{}}", index, layers.has(std::to_string(index)) ? 1 : 2));
        attention.headWidth = own.size("head_dim", attention.headWidth);
        attention.keyValueHeads = own.size("num_key_value_heads", attention.keyValueHeads);
    } else {
        attention.headWidth = config.size("global_head_dim", 512);
        if (attention.valuesAreKeys)
            attention.keyValueHeads = config.size("num_global_key_value_heads", attention.keyValueHeads);
    }
    layer.rope = readRope(config, attention.headWidth, "full_attention");
}

/// The last layers read the cache of the latest earlier layer of their own kind.
void shareCaches(const Config& config, ModelSpec& spec) {
    const std::size_t owners = spec.layers.size() - std::min(spec.layers.size(), config.count("num_kv_shared_layers"));
    for (std::size_t index = owners; index < spec.layers.size(); ++index) {
        LayerSpec& layer = spec.layers[index];
        AttentionSpec& attention = layer.attention();
        for (std::size_t owner = 0; owner < owners; ++owner)
            if (const AttentionSpec& other = spec.layers[owner].attention();
                other.window == attention.window && other.headWidth == attention.headWidth &&
                other.keyValueHeads == attention.keyValueHeads)
                layer.cacheOwner = owner;
        if (!layer.cacheOwner)
            config.refuse("num_kv_shared_layers", "which leaves a layer with no cache to read");
        attention.ownsCache = false;
        if (config.flag("use_double_wide_mlp"))
            layer.denseUnits *= 2;
    }
}

/// Which of the main model's caches each layer reads is settled once the two meet.
void makeAssistant(const Config& config, ModelSpec& spec) {
    const std::size_t mainWidth =
        config.isGguf() ? config.size("embedding_length_out") : config.outer().size("backbone_hidden_size", 1536);
    spec.follows = {.width = mainWidth};
    spec.logitSoftCap = 0;
    spec.layerEmbeddingWidth = 0;
    for (LayerSpec& layer : spec.layers)
        layer.attention().ownsCache = false;
}

} // namespace

/// The unified models differ in their way with pictures and sound, and have no embeddings for each layer.
ModelSpec gemma4(const Config& given) {
    const bool isUnified = given.architecture().starts_with("gemma4_unified");
    const Config config = given.withDefaults({{"head_dim", 256},
                                              {"tie_word_embeddings", 1},
                                              {"sliding_window", isUnified ? 1024 : 512},
                                              {"hidden_size_per_layer_input", 256}});
    if (!config.isGguf() && !config.has("rope_parameters"))
        config.refuse("rope_parameters", "but the model needs it");
    ModelSpec spec = gemmaTransformer(config);
    spec.layerEmbeddingWidth = isUnified ? 0 : config.count("hidden_size_per_layer_input");
    spec.scalesLayers = true;

    for (std::size_t index = 0; index < spec.layers.size(); ++index) {
        LayerSpec& layer = spec.layers[index];
        AttentionSpec& attention = layer.attention();
        attention.scale = 1;
        attention.normsValues = true;
        if (index + 1 < spec.layers.size() && listedAsSliding(config, index).value_or(!endsRun(index, 6))) {
            attention.headWidth = config.size("attention.key_length_swa", attention.headWidth);
            makeGemmaLayerLocal(config, layer);
        } else {
            shapeGlobalLayer(config, index, layer);
        }
        if (config.isGguf() ? config.count("num_experts") > 0 : config.flag("enable_moe_block")) {
            layer.experts = plainExperts(config);
            layer.experts->routerHasOwnNorm = true;
        }
    }
    isAssistant(config.checkpoint()) ? makeAssistant(config, spec) : shareCaches(config, spec);
    // GGUF drops the setting. Only the small models lack it, and only they have embeddings for each layer.
    const char* usual = config.architecture().starts_with("gemma4_unified") ? "vision" : "";
    if (config.isGguf() ? spec.layerEmbeddingWidth == 0 : config.text("use_bidirectional_attention", usual) == "vision")
        spec.pictureView = PictureView::WholeInWindows;
    return spec;
}

} // namespace parlor::families
