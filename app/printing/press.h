#pragma once

#include "app/content/embeds/formulas_in_line.h"
#include "app/content/run_writer.h"
#include "app/printing/outlines.h"

#include <QPainter>

namespace parlor::app {

/// The type and the inks of one PDF. It draws what Qt's writer cannot: formulas, and emoji.
class Press {
public:
    Press();

    const QFont& font() const { return font_; }
    QColor colour(const QString& name) const { return style_.colour(name); }
    const TextStyle& style() const { return style_; }

    /// From the top left of its layout, in the painter's pen.
    void drawLine(QPainter& painter, const QTextLine& line);
    /// From the top left of its block. It is shrunk where the window would scroll it.
    void drawFormula(QPainter& painter, const FormulaInLine& formula);

private:
    struct Emoji {
        QImage image;
        /// In ems, from the glyph's origin.
        QRectF area;
    };

    void drawWords(QPainter& painter, const QString& text, const QFont& font, QPointF baseline);
    const Emoji& emojiOf(QRawFont font, quint32 glyph);

    QFont font_;
    TextStyle style_;
    Outlines outlines_;
    /// The PDF holds an image once, however often it is drawn.
    QHash<std::pair<QString, quint32>, Emoji> emoji_;
};

} // namespace parlor::app
