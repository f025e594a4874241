#include "engine/vision/towers/list.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace parlor::towers {
namespace {

/// The grid whose shape is nearest to the picture's. Of two alike, the larger wins if the picture half fills it.
Extent nearestGrid(Extent size, std::size_t side, Interval tiles) {
    const auto shapeOf = [](Extent of) { return static_cast<double>(of.width) / static_cast<double>(of.height); };
    Extent best{side, side};
    double bestMiss = INFINITY;
    for (std::size_t count = tiles.begin; count < tiles.end; ++count)
        for (std::size_t across = 1; across <= count; ++across) {
            const Extent grid{across * side, count / across * side};
            const double miss = std::abs(shapeOf(size) - shapeOf(grid));
            if (count % across == 0 && (miss < bestMiss || (miss == bestMiss && 2 * size.area() > grid.area()))) {
                best = grid;
                bestMiss = miss;
            }
        }
    return best;
}

} // namespace

/// A small picture goes whole. A large one goes as squares, and then as a thumbnail.
TowerSpec lfm2(const TowerSettings& settings) {
    TowerSpec spec = settings.plainTower({768, 12, 12, 16, Filter::Bilinear});
    settings.require("projector_hidden_act", "gelu");
    spec.mergedSide = settings.size({"downsample_factor", "projector.scale_factor"}, 2, 1, 16);
    spec.coloursLieTogether = !settings.isGguf();
    spec.slot = spec.slotInText = "<image>";
    spec.placeholders = {"<image>"};
    spec.markers = {"<|image_start|>", "<|image_end|>"};

    const std::size_t unit = spec.tokenSide();
    const std::size_t least = settings.size({"min_image_tokens"}, 64) * unit * unit;
    const std::size_t most = settings.size({"max_image_tokens"}, 256) * unit * unit;
    const double tolerance = settings.number({"max_pixels_tolerance", "preproc_max_pixels_tolerance"}, 2);
    const std::size_t side = settings.size({"tile_size", "preproc_tile_size"}, 512, unit, 2048);
    const Interval tiles{settings.size({"min_tiles", "preproc_min_tiles"}, 2, 1, 64),
                         settings.size({"max_tiles", "preproc_max_tiles"}, 10, 1, 64) + 1};
    const bool splits = settings.flag({"do_image_splitting"}, true) && tiles.end > 2;
    const bool hasThumbnail = settings.flag({"use_thumbnail"}, true);
    spec.cut = [=, patch = spec.patchSide](Extent size, Detail detail) {
        const std::size_t area =
            std::max(patch, roundToMultiple(size.width, unit)) * std::max(patch, roundToMultiple(size.height, unit));
        Cut cut{{}, "<|image_end|>"};
        if (splits && detail != Detail::Low && static_cast<double>(area) > static_cast<double>(most) * tolerance)
            cut.addGrid({nearestGrid(size, side, tiles)}, side, [](std::size_t row, std::size_t column) {
                return fmt::format("<|img_row_{}_col_{}|>", row, column);
            });
        if (cut.tiles.empty() || hasThumbnail)
            cut.addWhole(cut.tiles.empty() ? "" : "<|img_thumbnail|>", {fitArea(size, unit, least, most)});
        cut.tiles.front().before.insert(0, "<|image_start|>");
        return cut;
    };
    return spec;
}

} // namespace parlor::towers
