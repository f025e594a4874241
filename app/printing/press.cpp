#include "app/printing/press.h"

#include "app/content/maths/font.h"
#include "app/content/maths/typeset.h"
#include "app/printing/palette.h"
#include "app/system/fonts.h"

#include <QFontMetricsF>
#include <QGlyphRun>
#include <QGuiApplication>

namespace parlor::app {

Press::Press() : font_(QGuiApplication::font()), style_{.colours = printedColours(false), .wrapsCode = true} {
    font_.setFamilies(familiesForPrint() + font_.families());
    font_.setHintingPreference(QFont::PreferNoHinting);
    font_.setPixelSize(style_.size);
}

void Press::drawLine(QPainter& painter, const QTextLine& line) {
    line.draw(&painter, {});
    // The PDF gets only the outlines of a font, and the glyphs of one with this table are pictures.
    for (const QGlyphRun& run : line.glyphRuns()) {
        const QRawFont font = run.rawFont();
        if (font.fontTable("CBLC").isEmpty())
            continue;
        for (qsizetype i = 0; i < run.glyphIndexes().size(); ++i) {
            const auto& [image, area] = emojiOf(font, run.glyphIndexes()[i]);
            const double em = font.pixelSize();
            painter.setRenderHint(QPainter::LosslessImageRendering);
            painter.drawImage(QRectF(run.positions()[i] + area.topLeft() * em, area.size() * em), image);
        }
    }
}

const Press::Emoji& Press::emojiOf(QRawFont font, quint32 glyph) {
    constexpr int em = 96;
    const QRectF area(0, -1.1, 1.4, 1.5);
    Emoji& emoji = emoji_[{font.familyName(), glyph}];
    if (emoji.image.isNull()) {
        emoji = {QImage((area.size() * em).toSize(), QImage::Format_ARGB32_Premultiplied), area};
        emoji.image.fill(Qt::transparent);
        font.setPixelSize(em);
        QGlyphRun run;
        run.setRawFont(font);
        run.setGlyphIndexes({glyph});
        run.setPositions({QPointF()});
        QPainter(&emoji.image).drawGlyphRun(-area.topLeft() * em, run);
    }
    return emoji;
}

void Press::drawWords(QPainter& painter, const QString& text, const QFont& font, QPointF baseline) {
    QTextLayout layout(text, font);
    layout.beginLayout();
    QTextLine line = layout.createLine();
    layout.endLayout();
    if (!line.isValid())
        return;
    line.setPosition(baseline - QPointF(0, line.ascent()));
    drawLine(painter, line);
}

void Press::drawFormula(QPainter& painter, const FormulaInLine& formula) {
    const PlacedFormula& placed = formula.placed;
    const QColor ink = formula.ink.isValid() ? formula.ink : painter.pen().color();
    const double shrink = std::min(placed.size.width() / placed.fullWidth, 1.0);
    const QPointF origin = formula.corner + QPointF(0, placed.ascent);

    // Its source lies unseen in its place, to be copied and found.
    QFont unseen = font_;
    unseen.setStyleStrategy(QFont::PreferNoShaping);
    const QString source = formula.source.simplified();
    painter.save();
    painter.translate(origin);
    painter.scale(placed.size.width() / std::max(QFontMetricsF(unseen).horizontalAdvance(source), 1.0), 1);
    painter.setFont(unseen);
    painter.setPen(QColor(0, 0, 0, 0));
    painter.drawText(QPointF(), source);
    painter.restore();

    const double scale = shrink * placed.em / Outlines::unitsPerEm;
    painter.save();
    painter.translate(origin);
    painter.scale(scale, scale);
    painter.setPen(Qt::NoPen);
    for (const maths::Mark& mark : placed.typeset->fitted(placed.room, true).marks) {
        if (mark.kind != maths::Mark::Text) {
            painter.setBrush(Outlines::colourOf(mark, ink));
            painter.drawPath(outlines_.of(mark));
            continue;
        }
        constexpr double em = 100;
        painter.save();
        painter.scale(Outlines::unitsPerEm / em, Outlines::unitsPerEm / em);
        painter.setPen(Outlines::colourOf(mark, ink));
        drawWords(painter, mark.text, maths::Font::fallback(mark.size * em), mark.area.topLeft() * em);
        painter.restore();
    }
    painter.restore();
}

} // namespace parlor::app
