#pragma once

#include "engine/vision/tower.h"

namespace parlor {

/// A tile's patches. Those of one token follow one another, and the tokens go row by row.
class Patches {
public:
    /// The picture has the tile's last size. The spec and the tower must outlive this.
    Patches(const TowerSpec& spec, const Tower& tower, const Pixels& picture, const PictureTile& tile);

    std::size_t count() const { return grid_.area(); }
    std::vector<RotaryPosition> positions() const;

    /// Each patch's normalised pixels, as the tower's first matrix reads them.
    std::vector<float> numbersOf(Interval patches) const;
    /// Adds to each patch's row what the tower has learnt of its place.
    void addPlaces(Interval patches, std::span<float> rows) const;

private:
    RotaryPosition positionOf(std::size_t patch) const;

    const TowerSpec& spec_;
    const Tower& tower_;
    Pixels pixels_;
    Extent grid_;
    /// From the table of places, for each row of patches and for each column.
    std::vector<Taps> down_;
    std::vector<Taps> across_;
};

} // namespace parlor
