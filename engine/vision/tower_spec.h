#pragma once

#include "engine/model/encoder.h"
#include "engine/vision/cut.h"

#include <array>

namespace parlor {

/// Everything about a vision tower but its weights. A file in towers/ fills it in; nothing else knows its family.
///
///     pixels → patches → + their places → encoder → merged in squares → projected → a row for each token
struct TowerSpec {
    /// How the table of learned places serves a grid of patches.
    enum class Places {
        Smoothed,      ///< It is a square, resized as a picture is.
        CornerAligned, ///< It is a square, stretched so that its corners meet the grid's.
        EachAxis,      ///< It has a row for each column of patches, and one for each row. The two are added.
    };

    std::function<Cut(Extent, Detail)> cut;
    Filter filter = Filter::Bicubic;
    std::array<float, 3> mean{0.5F, 0.5F, 0.5F}; ///< Of each colour, from 0 to 1.
    std::array<float, 3> deviation{0.5F, 0.5F, 0.5F};

    std::size_t patchSide = 0;
    bool coloursLieTogether = false; ///< A patch's numbers go pixel by pixel, and otherwise colour by colour.
    Places places = Places::Smoothed;

    EncoderSpec encoder;
    std::size_t layers = 0;
    bool hasRmsNorms = false; ///< In the encoder. They stand after each block too.
    float normEpsilon = 1e-6F;

    std::size_t mergedSide = 1; ///< A square of patches becomes one token.
    bool pools = false;         ///< By their mean, and otherwise side by side.
    /// After each of these layers, a projector of its own makes rows that one of the text model's first layers adds.
    std::vector<std::size_t> tappedLayers = {};

    /// What a template writes for a picture, which the cut's text replaces; and what Parlor writes if it does not.
    std::string slot;
    std::string slotInText;
    std::vector<std::string> placeholders; ///< The first of these that the vocabulary has stands for each row.
    std::vector<std::string> markers;      ///< A text model without these tokens is another's.
    /// Set if the text model turns a picture's tokens by their rows and columns.
    bool keepsGrid = false;

    std::size_t tokenSide() const { return patchSide * mergedSide; }
    std::size_t tokensIn(Extent tile) const { return tile.area() / (tokenSide() * tokenSide()); }
};

} // namespace parlor
