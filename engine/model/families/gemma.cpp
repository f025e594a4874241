#include "engine/model/families/gemma.h"

#include <cmath>

namespace parlor::families {

ModelSpec gemmaTransformer(const Config& config) {
    // Such a model sees the tokens that follow, and only makes embeddings. "vision" applies to pictures alone.
    constexpr std::string_view bidirectional = "use_bidirectional_attention";
    if (config.architecture().starts_with("gemma4") ? config.text(bidirectional, "") == "all"
                                                    : config.flag(bidirectional))
        config.refuse(bidirectional, "so this is an embedding model and cannot chat");

    ModelSpec spec = plainTransformer(config, Activation::Gelu);
    spec.embeddingScale = std::sqrt(static_cast<float>(spec.width));
    spec.logitSoftCap = static_cast<float>(config.number("final_logit_softcapping", 0));
    for (LayerSpec& layer : spec.layers) {
        layer.norms = NormPlacement::Both;
        layer.attention().queryKeyNorm = AttentionSpec::QueryKeyNorm::EachHead;
    }
    return spec;
}

void scaleAsEarlierGemmas(const Config& config, ModelSpec& spec, std::size_t layersOf27B) {
    spec.normOffset = config.isGguf() ? 0 : 1;
    const AttentionSpec any = spec.layers.front().attention();
    const std::size_t published = spec.layers.size() == layersOf27B ? spec.width / any.heads : any.headWidth;
    const double scalar =
        config.number("query_pre_attn_scalar", config.isGguf() ? static_cast<double>(published) : 256);
    for (LayerSpec& layer : spec.layers)
        layer.attention().scale = static_cast<float>(1 / std::sqrt(scalar));
}

void makeGemmaLayerLocal(const Config& config, LayerSpec& layer) {
    AttentionSpec& attention = layer.attention();
    attention.window = config.size("sliding_window");
    layer.rope = readSlidingRope(config, attention.headWidth, 10000);
}

} // namespace parlor::families
