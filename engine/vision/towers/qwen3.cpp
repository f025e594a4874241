#include "engine/model/loading/rope_config.h"
#include "engine/vision/towers/list.h"

#include <algorithm>

namespace parlor::towers {
namespace {

/// The processor allows 16,384, which would take many minutes. A full-HD screenshot is whole in the second.
constexpr std::size_t lowTokens = 512;
constexpr std::size_t standardTokens = 2048;

std::vector<std::size_t> tappedLayersOf(const TowerSettings& settings) {
    std::vector<std::size_t> layers;
    const auto flags = settings.find<std::vector<bool>>({"is_deepstack_layers"}).value_or(std::vector<bool>());
    for (std::size_t layer = 0; layer < flags.size(); ++layer)
        if (flags[layer])
            layers.push_back(layer);
    auto listed = settings.find<std::vector<std::int64_t>>({"deepstack_visual_indexes"});
    if (!listed && settings.kind().starts_with("qwen3_vl"))
        listed = {8, 16, 24};
    if (listed && !settings.kind().starts_with("qwen3_5"))
        layers.assign(listed->begin(), listed->end());
    return layers;
}

} // namespace

/// Qwen3-VL and Qwen3.5 take a picture whole, at about its own size.
TowerSpec qwen3(const TowerSettings& settings) {
    TowerSpec spec = settings.plainTower({1152, 27, 16, 16, Filter::Bicubic});
    spec.normEpsilon = 1e-6F; // The converter writes the text model's.
    spec.mergedSide = settings.size({"spatial_merge_size"}, 2, 1, 16);
    spec.places = TowerSpec::Places::CornerAligned;
    spec.encoder.rope = gridRope(settings.number({"rope_parameters/rope_theta", "rope.freq_base"}, 1e4),
                                 spec.encoder.headWidth, Rope::Axis::Row, Rope::Axis::Column);
    spec.tappedLayers = tappedLayersOf(settings);
    spec.keepsGrid = true;
    spec.slot = "<|image_pad|>";
    spec.slotInText = "<|vision_start|><|image_pad|><|vision_end|>";
    spec.placeholders = {"<|image_pad|>"};
    spec.markers = {"<|vision_start|>"};

    constexpr std::size_t published = 1 << 24;
    const std::size_t unit = spec.tokenSide();
    const std::size_t most = std::min(
        settings.size({"max_pixels", "size/longest_edge", "image_max_pixels", "longest_edge"}, published, 1, INT32_MAX),
        16384 * unit * unit);
    const std::size_t least = settings.size({"min_pixels", "size/shortest_edge", "image_min_pixels", "shortest_edge"},
                                            64 * unit * unit, 1, published);
    spec.cut = [=](Extent size, Detail detail) {
        const std::size_t tokens = detail == Detail::Low ? lowTokens : standardTokens;
        const std::size_t allowed = detail == Detail::High ? most : std::min(most, tokens * unit * unit);
        Cut cut;
        cut.addWhole("", {fitArea(size, unit, std::min(least, allowed), allowed)});
        return cut;
    };
    return spec;
}

} // namespace parlor::towers
