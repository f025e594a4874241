#include "engine/model/loading/rope_config.h"
#include "engine/vision/towers/list.h"

#include <algorithm>
#include <cmath>

namespace parlor::towers {
namespace {

/// The largest size of the same shape, in whole units, that has at most so many.
Extent fillWithUnits(Extent size, std::size_t unit, std::size_t units) {
    const double growth = std::sqrt(static_cast<double>(units * unit * unit) / static_cast<double>(size.area()));
    const auto count = [&](std::size_t length) {
        return static_cast<std::size_t>(growth * static_cast<double>(length) / static_cast<double>(unit));
    };
    if (count(size.height) == 0)
        return {std::clamp<std::size_t>(size.width / size.height, 1, units) * unit, unit};
    if (count(size.width) == 0)
        return {unit, std::clamp<std::size_t>(size.height / size.width, 1, units) * unit};
    return {count(size.width) * unit, count(size.height) * unit};
}

} // namespace

/// A picture is resized to fill a budget of tokens. The unified models have no layers, and a token is one large patch.
TowerSpec gemma4(const TowerSettings& settings) {
    const bool isUnified = settings.kind() == "gemma4_unified" || settings.kind() == "gemma4uv";
    TowerSpec spec = settings.plainTower({isUnified ? 3840U : 768U, isUnified ? 0U : 16U, 12, 16, Filter::Bicubic});
    const std::size_t pooled = settings.size({"pooling_kernel_size", "projector.scale_factor"}, 3, 1, 16);
    spec.places = TowerSpec::Places::EachAxis;
    spec.coloursLieTogether = !settings.isGguf();
    spec.mean.fill(isUnified ? 0 : 0.5F);
    spec.deviation.fill(isUnified ? 1 : 0.5F);
    if (isUnified) {
        spec.patchSide *= pooled;
    } else {
        settings.require("hidden_activation", "gelu_pytorch_tanh");
        spec.mergedSide = pooled;
        spec.pools = true;
        spec.hasRmsNorms = true;
        spec.encoder.scale = 1;
        spec.encoder.headWidth = settings.size({"head_dim"}, spec.encoder.headWidth);
        Rope& rope = spec.encoder.rope.emplace(gridRope(settings.number({"rope_parameters/rope_theta"}, 100),
                                                        spec.encoder.headWidth, Rope::Axis::Column, Rope::Axis::Row));
        rope.pairing = Rope::Pairing::Quarters;
    }
    spec.slot = spec.slotInText = "<|image|>";
    spec.placeholders = {"<|image|>"};
    spec.markers = {"<|image>", "<image|>"};

    const std::size_t standard = settings.size({"max_soft_tokens"}, 280, 1, 1120);
    spec.cut = [standard, unit = spec.tokenSide()](Extent size, Detail detail) {
        const std::size_t tokens = detail == Detail::Low    ? std::min<std::size_t>(standard, 70)
                                   : detail == Detail::High ? std::max<std::size_t>(standard, 560)
                                                            : standard;
        Cut cut{{}, "<image|>"};
        cut.addWhole("<|image>", {fillWithUnits(size, unit, tokens)});
        return cut;
    };
    return spec;
}

} // namespace parlor::towers
