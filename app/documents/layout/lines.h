#pragma once

#include "app/documents/layout/page.h"

namespace parlor::app::layout {

/// Glyphs side by side, from left to right. It has at least one that is not a space.
struct Line {
    Glyphs glyphs;
    double left = 0;
    double right = 0;
    double y = 0;
    double size = 0;
    int angle = 0;
    QStringList notes = {};

    /// Puts more glyphs in their places.
    void add(const Glyphs& more);
};
using Lines = std::vector<Line>;

/// A line's words between two wide gaps.
struct Cell {
    QString text;
    double left = 0;
    double right = 0;
};

/// Groups glyphs into lines, in the order in which they were drawn.
Lines linesOf(const Glyphs& glyphs);

/// With spaces between words, raised and lowered text marked, and right-to-left text in the order of reading.
std::vector<Cell> cellsOf(const Line& line);

/// A word that is broken at the end of a line loses its hyphen, unless it looks like a compound.
QString withWordsJoined(const QString& text);

} // namespace parlor::app::layout
