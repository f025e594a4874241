#pragma once

#include "app/documents/layout/page.h"

#include <array>
#include <optional>

namespace parlor::app::pdf {

/// [a b c d e f], as PDF writes it.
struct Matrix {
    double a = 1, b = 0, c = 0, d = 1, e = 0, f = 0;

    /// The identity, unless there are six.
    static Matrix of(const std::vector<double>& numbers);
    Matrix then(const Matrix& next) const;
    QPointF map(double x, double y) const { return {a * x + c * y + e, b * x + d * y + f}; }
    /// Around the points, which are given as x and y in turn.
    QRectF bounds(const std::vector<double>& points) const;
};

/// The least rectangle that holds both.
QRectF around(const QRectF& box, const QPointF& point);

/// Red, green and blue, from 0 to 1.
using Colour = std::array<double, 3>;

/// Around something other than text that was painted.
struct Patch {
    QRectF box;
    std::optional<Colour> colour = {};
    bool isSolid = false; ///< Nothing shows through anywhere in the box.
    bool isPicture = false;
};

/// How a glyph was painted.
struct Ink {
    std::optional<Colour> colour;
    std::size_t patchesBefore = 0;
};

/// What has been drawn on a page.
struct Canvas {
    static constexpr std::size_t mostPatches = 100'000;

    layout::Page page;
    Matrix upright; ///< From the page's own coordinates.
    int pictures = 0;
    bool hasHiddenText = false;
    bool hasLargeSigns = false;
    bool hasSlantedLines = false;
    std::vector<QRectF> shapes = {}; ///< Filled or curved ones, which are a drawing unless they only frame text.
    std::vector<Patch> patches = {};
    std::vector<Ink> inks = {}; ///< One for each glyph.

    void add(const Patch& patch);
};

} // namespace parlor::app::pdf
