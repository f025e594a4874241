#include "engine/vision/cut.h"

#include <algorithm>
#include <cmath>

namespace parlor {

void Cut::addWhole(std::string before, std::vector<Extent> sizes) {
    const Extent size = sizes.back();
    tiles.push_back({.before = std::move(before), .sizes = std::move(sizes), .size = size});
}

void Cut::addGrid(const std::vector<Extent>& sizes, std::size_t side,
                  const std::function<std::string(std::size_t, std::size_t)>& before) {
    for (std::size_t row = 0; row < sizes.back().height / side; ++row)
        for (std::size_t column = 0; column < sizes.back().width / side; ++column)
            tiles.push_back({before(row + 1, column + 1), sizes, column * side, row * side, {side, side}});
}

std::size_t roundToMultiple(std::size_t length, std::size_t unit) {
    return static_cast<std::size_t>(std::nearbyint(static_cast<double>(length) / static_cast<double>(unit))) * unit;
}

Extent fitArea(Extent size, std::size_t unit, std::size_t leastArea, std::size_t mostArea) {
    const auto inUnits = [&](const auto& unitsOf) {
        const auto side = [&](std::size_t length) {
            return std::max<std::size_t>(1, static_cast<std::size_t>(unitsOf(static_cast<double>(length)))) * unit;
        };
        return Extent{side(size.width), side(size.height)};
    };
    const auto step = static_cast<double>(unit);
    const auto area = static_cast<double>(size.area());
    const Extent nearest = inUnits([&](double length) { return std::nearbyint(length / step); });
    if (nearest.area() > mostArea) {
        const double excess = std::sqrt(area / static_cast<double>(mostArea));
        const Extent shrunk = inUnits([&](double length) { return std::floor(length / excess / step); });
        // A sliver is given more than its share of width, and pays for that in length.
        const std::size_t longest = std::max(unit, mostArea / unit / unit * unit);
        return {std::min(shrunk.width, longest), std::min(shrunk.height, longest)};
    }
    if (nearest.area() >= leastArea)
        return nearest;
    const double growth = std::sqrt(static_cast<double>(leastArea) / area);
    return inUnits([&](double length) { return std::ceil(length * growth / step); });
}

} // namespace parlor
