#pragma once

#include <QColor>
#include <QList>
#include <QRectF>
#include <QString>
#include <cstdint>

namespace parlor::app::maths {

/// Something to draw. Lengths are in ems, from the left end of the baseline, and y grows downwards.
struct Mark {
    enum Kind : std::uint8_t { Glyph, Text, Rule, Frame, Stroke, Shade };

    Kind kind = Glyph;
    /// A glyph or a text starts at the top left. A stroke runs from there to the bottom right.
    QRectF area = {};
    /// Of the font.
    double size = 1;
    std::uint32_t glyph = 0;
    /// How far above its origin a glyph joins a rule, so that both are rounded to the same pixel.
    double joint = 0;
    /// What the maths font lacks.
    QString text = {};
    /// Invalid for that of the text around the formula.
    QColor colour = {};
};

/// A part of a formula that has been laid out.
struct Box {
    double width = 0;
    double ascent = 0;
    double descent = 0;
    /// How far left of the width a subscript starts.
    double slant = 0;
    /// For a single character, whose scripts keep to fixed heights: where an accent is centred.
    bool isCharacter = false;
    double accentAt = 0;
    QList<Mark> marks = {};

    double height() const { return ascent + descent; }
    /// Grows to hold `part`, whose baseline is `raise` above this one's.
    void place(const Box& part, double x, double raise = 0);
    void append(const Box& part, double raise = 0) { place(part, width, raise); }
    void placeCentred(const Box& part, double raise) { place(part, (width - part.width) / 2, raise); }
    void addRule(const QRectF& area);
    Box scaled(double factor) const;
    /// With its middle `axis` above the baseline.
    Box centredOn(double axis) const;
};

} // namespace parlor::app::maths
