#include "engine/vision/towers/list.h"

#include <cmath>

namespace parlor::towers {

/// Every picture is squeezed into one square.
TowerSpec gemma3(const TowerSettings& settings) {
    TowerSpec spec = settings.plainTower({768, 12, 12, 16, Filter::Bilinear});
    const std::size_t side = settings.size({"image_size"}, 224, spec.patchSide, 2048);
    const auto tokensAcross = static_cast<std::size_t>(std::sqrt(settings.size({"mm_tokens_per_image"}, 256)));
    spec.mergedSide =
        settings.size({"projector.scale_factor"}, settings.isGguf() ? 4 : side / spec.patchSide / tokensAcross, 1, 64);
    spec.pools = true;
    spec.slot = spec.slotInText = "<start_of_image>";
    spec.placeholders = {"<image_soft_token>", "<pad>"}; // GGUF's vocabulary ends before the first.
    spec.markers = {"<start_of_image>", "<end_of_image>"};
    spec.cut = [side](Extent, Detail) {
        Cut cut{{}, "<end_of_image>\n\n"};
        cut.addWhole("\n\n<start_of_image>", {{side, side}});
        return cut;
    };
    return spec;
}

} // namespace parlor::towers
