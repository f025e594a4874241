#pragma once

#include <QColor>
#include <QList>
#include <QRectF>
#include <functional>

class QPainter;

namespace parlor::app {

/// What is to be printed, laid out in one column of any length, as slugs between which a page may end.
struct Galley {
    /// A line, a picture, or room that is kept. It is drawn whole, on one page.
    struct Slug {
        QRectF area;
        bool keepsWithNext = false;
        /// From the top left of the area.
        std::function<void(QPainter&)> draw = {};
    };

    /// Lies behind the slugs, and goes on from page to page.
    struct Shade {
        QRectF area;
        QColor colour;
        double radius = 0;
    };

    /// A table's first row, which each further page of the table starts with.
    struct Header {
        double top;
        double bottom;
        double tableBottom;
    };

    QList<Slug> slugs;
    QList<Shade> shades;
    QList<Header> headers;
    double height = 0;

    /// Grows to hold `part`.
    void place(const Galley& part, QPointF corner);
    void append(const Galley& part, double gap) { place(part, {0, height + gap}); }
    /// The page does not end between here and the next slug.
    void tie(double top) { slugs.append({QRectF(0, top, 0, 0), true}); }
    /// Nor anywhere in this galley, or after it.
    Galley keptWithNext() const;
};

} // namespace parlor::app
