#pragma once

#include "app/content/maths/box.h"

#include <QHash>
#include <QPainterPath>
#include <QRawFont>

namespace parlor::app {

/// The marks of formulas as shapes to fill, which look the same at any size and need no font where they are read.
class Outlines {
public:
    static constexpr double unitsPerEm = 1000;

    /// At a size of one em, from its origin.
    QPainterPath ofGlyph(std::uint32_t glyph);
    /// In its place in the formula. Empty for a text.
    QPainterPath of(const maths::Mark& mark);

    static QColor colourOf(const maths::Mark& mark, const QColor& ink);

private:
    QRawFont font_;
    QHash<std::uint32_t, QPainterPath> glyphs_;
};

} // namespace parlor::app
