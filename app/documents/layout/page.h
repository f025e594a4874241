#pragma once

#include "app/documents/text/markup.h"

#include <QRectF>

#include <vector>

/// Turns what is drawn on a page back into text. It knows nothing of a file's format. Places are in points, with y
/// growing up the page.
namespace parlor::app::layout {

struct Glyph {
    QString text;
    /// On its baseline, once the page is turned by `angle` so that the glyph stands upright.
    double left = 0;
    double right = 0;
    double y = 0;
    double size = 0;
    int angle = 0;
    QPointF middle = {};      ///< On the page as it is.
    bool isInvisible = false; ///< As the text over a scan is.
    Look look = {};
    bool startsCell = false;
};
using Glyphs = std::vector<Glyph>;

/// A thin level line.
struct Rule {
    double left = 0;
    double right = 0;
    double y = 0;
};

/// A thin upright line.
struct Divider {
    double x = 0;
    double low = 0;
    double high = 0;
};

/// A form's answer.
struct Field {
    QRectF box;
    QString name;
    QString value;
    bool isCheckBox = false;
};

/// A line to go after the text at a place, such as a comment.
struct Note {
    QRectF box;
    QString text;
};

struct Page {
    QRectF box;
    Glyphs glyphs = {}; ///< In the order of drawing.
    std::vector<Rule> rules = {};
    std::vector<Divider> dividers = {};
    std::vector<Field> fields = {};
    std::vector<Note> notes = {};
};

/// In the order of reading.
QString textOf(Page page);

} // namespace parlor::app::layout
