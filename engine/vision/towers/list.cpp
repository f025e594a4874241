#include "engine/vision/towers/list.h"

#include <fmt/core.h>

#include <algorithm>

namespace parlor {
namespace {

struct TowerFamily {
    std::vector<std::string_view> kinds; ///< As TowerSettings::kind() has them.
    std::string_view textArchitecture;   ///< How its text models' names start.
    TowerSpec (*readSpec)(const TowerSettings&);
};

const std::vector<TowerFamily> knownTowers{
    {{"idefics3", "smolvlm"}, "llama", towers::smolVlm},
    {{"qwen3_vl", "qwen3_vl_moe", "qwen3_5", "qwen3_5_moe", "qwen3vl_merger", "qwen3vl", "qwen3vlmoe", "qwen35",
      "qwen35moe"},
     "qwen3",
     towers::qwen3},
    {{"gemma3"}, "gemma3", towers::gemma3},
    {{"gemma4", "gemma4v", "gemma4_unified", "gemma4uv"}, "gemma4", towers::gemma4},
    {{"lfm2_vl", "lfm2"}, "lfm2", towers::lfm2},
};

bool turnsByGrid(const ModelSpec& text) {
    return std::ranges::any_of(text.layers,
                               [](const LayerSpec& layer) { return layer.rope && !layer.rope->axes.empty(); });
}

} // namespace

bool mayHaveTower(const ModelSpec& text) {
    return turnsByGrid(text) || text.architecture.starts_with("gemma3") || text.architecture.starts_with("gemma4");
}

TowerSpec readTowerSpec(const TowerSettings& settings, const ModelSpec& text) {
    const auto family = std::ranges::find_if(
        knownTowers, [&](const TowerFamily& known) { return std::ranges::count(known.kinds, settings.kind()) > 0; });
    if (family == knownTowers.end())
        settings.refuse(fmt::format("Parlor does not know the kind \"{:.80}\"", settings.kind()));
    TowerSpec spec = family->readSpec(settings);
    // Qwen3-VL and Qwen3.5 share a kind of tower, and only the first taps its layers.
    const bool wantsTaps = text.architecture.find("vl") != std::string::npos && spec.keepsGrid;
    if (!text.architecture.starts_with(family->textArchitecture) || spec.keepsGrid != turnsByGrid(text) ||
        (settings.kind() == "qwen3vl_merger" && wantsTaps == spec.tappedLayers.empty()))
        settings.refuse(fmt::format("it does not belong to a model of the architecture \"{}\"", text.architecture));
    return spec;
}

} // namespace parlor
