#include "engine/base/arithmetic.h"
#include "engine/vision/towers/list.h"

#include <fmt/core.h>

#include <algorithm>

namespace parlor::towers {
namespace {

/// The same shape with this longer side. The other is cut to a whole number, and then raised to a multiple.
Extent withLongerSide(Extent size, std::size_t longer, std::size_t multiple) {
    const double shape = static_cast<double>(size.width) / static_cast<double>(size.height);
    const auto other = [&](double length) {
        return std::max<std::size_t>(roundUp(static_cast<std::size_t>(length), multiple), 1);
    };
    return size.width >= size.height ? Extent{longer, other(static_cast<double>(longer) / shape)}
                                     : Extent{other(static_cast<double>(longer) * shape), longer};
}

} // namespace

/// Squares of a picture that is resized to a fixed length, and then the whole of it squeezed into one.
TowerSpec smolVlm(const TowerSettings& settings) {
    TowerSpec spec = settings.plainTower({1152, 12, 16, 32, Filter::Lanczos});
    spec.mergedSide = settings.size({"scale_factor", "projector.scale_factor"}, 2, 1, 16);
    spec.slot = spec.slotInText = "<image>";
    spec.placeholders = {"<image>"};
    spec.markers = {"<fake_token_around_image>"};

    const std::size_t side = settings.size({"image_size"}, 224, spec.tokenSide(), 2048);
    if (side / spec.patchSide % spec.mergedSide != 0)
        settings.refuse("its tiles do not divide into whole tokens");
    // The tower's own settings may hold a stale copy of the processor's.
    const std::size_t longest = std::min<std::size_t>(
        settings.ofProcessor().size({"size/longest_edge", "preproc_image_size"}, 4 * side, 1, 16 * side), 4096);
    const bool splits = settings.flag({"do_image_splitting"}, true);
    // In the 2B model, a tile's last few pixels make no whole patch, and go unseen.
    const std::size_t seen = side / spec.tokenSide() * spec.tokenSide();
    spec.cut = [=](Extent size, Detail detail) {
        std::vector sizes{withLongerSide(size, longest, 2)};
        Cut cut{{}, "<fake_token_around_image>"};
        if (splits && detail != Detail::Low && longest > side) {
            const Extent whole = withLongerSide(sizes.back(), roundUp(longest, side), side);
            sizes.push_back({std::max(whole.width, side), std::max(whole.height, side)});
            cut.addGrid(sizes, side, [](std::size_t row, std::size_t column) {
                return fmt::format("{}<fake_token_around_image><row_{}_col_{}>", row > 1 && column == 1 ? "\n" : "",
                                   row, column);
            });
        }
        sizes.push_back({side, side});
        cut.addWhole(fmt::format("{}<fake_token_around_image><global-img>", cut.tiles.empty() ? "" : "\n\n"), sizes);
        for (PictureTile& tile : cut.tiles)
            tile.size = {seen, seen};
        return cut;
    };
    return spec;
}

} // namespace parlor::towers
