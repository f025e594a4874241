#include "engine/model/loading/prediction_heads.h"

#include <fmt/core.h>

namespace parlor {
namespace {

/// The last of the model's layers that has a cache of the same kind, sliding or full.
std::optional<std::size_t> cacheFor(const AttentionSpec& reader, const ModelSpec& main) {
    for (std::size_t index = main.layers.size(); index-- > 0;)
        if (const auto* owner = std::get_if<AttentionSpec>(&main.layers[index].mixer);
            owner != nullptr && owner->ownsCache && (owner->window == 0) == (reader.window == 0)) {
            const bool fits = owner->headWidth == reader.headWidth && reader.heads % owner->keyValueHeads == 0;
            return fits ? std::optional(index) : std::nullopt;
        }
    return std::nullopt;
}

} // namespace

bool isAssistant(const Checkpoint& checkpoint) {
    const char* key = checkpoint.format == Checkpoint::Format::Gguf ? "general.architecture" : "model_type";
    const auto name = checkpoint.config.get<std::string>(key, "");
    return name.starts_with("gemma4") && name.ends_with("assistant");
}

std::vector<std::string> prefixesOfHead(const Checkpoint& checkpoint, std::size_t mainLayers) {
    const auto has = [&](const std::string& name) { return checkpoint.tensors.contains(name + ".weight"); };
    if (const std::string layer = fmt::format("blk.{}.", mainLayers); has(layer + "nextn.eh_proj"))
        return {layer};
    if (const std::string layer = fmt::format("model.layers.{}.", mainLayers); has(layer + "eh_proj"))
        return {layer};
    if (checkpoint.format == Checkpoint::Format::Folder && has("mtp.fc"))
        return {"mtp.layers.0.", "mtp."};
    return {};
}

std::optional<ModelSpec> readHeadSpec(const Checkpoint& checkpoint, const ModelSpec& spec) {
    if (spec.follows)
        return spec;
    const LayerSpec& last = spec.layers.back();
    if (!spec.headIsLikeLastLayer || !last.rope || prefixesOfHead(checkpoint, spec.layers.size()).empty())
        return std::nullopt;
    ModelSpec head = spec;
    head.layers = {last};
    head.follows = {.width = spec.width, .layers = spec.layers.size()};
    return head;
}

std::optional<ModelSpec> fitHead(ModelSpec head, const ModelSpec& main) {
    if (!head.follows || head.follows->width != main.width || head.vocabulary != main.vocabulary)
        return std::nullopt;
    head.embeddingScale = main.embeddingScale;
    if (!head.readsMainCaches())
        return head.follows->layers == main.layers.size() ? std::optional(head) : std::nullopt;
    for (LayerSpec& layer : head.layers) {
        layer.cacheOwner = cacheFor(layer.attention(), main);
        if (!layer.cacheOwner)
            return std::nullopt;
    }
    return head;
}

} // namespace parlor
