#pragma once

#include "engine/vision/resize.h"

namespace parlor {

/// A part of a picture that goes through a tower by itself.
struct PictureTile {
    std::string before;        ///< The prompt's text that leads up to its tokens.
    std::vector<Extent> sizes; ///< The picture is resized to each in turn, and then this part is taken.
    std::size_t left = 0;
    std::size_t top = 0;
    Extent size = {};
};

/// How a family shows a picture of some size to its model.
struct Cut {
    std::vector<PictureTile> tiles;
    std::string after;

    void addWhole(std::string before, std::vector<Extent> sizes);
    /// Squares of the last size, a row at a time. `before` is given a row and a column, which count from 1.
    void addGrid(const std::vector<Extent>& sizes, std::size_t side,
                 const std::function<std::string(std::size_t, std::size_t)>& before);
};

/// To the nearest multiple, and to the even one of two.
std::size_t roundToMultiple(std::size_t length, std::size_t unit);

/// A size of about the same shape, in whole units, with an area in the range if its shape allows.
Extent fitArea(Extent size, std::size_t unit, std::size_t leastArea, std::size_t mostArea);

} // namespace parlor
