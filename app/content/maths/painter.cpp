#include "app/content/maths/painter.h"

#include "app/content/maths/font.h"

#include <QCoreApplication>
#include <QGlyphRun>
#include <QHash>
#include <QPainter>
#include <QRawFont>

namespace parlor::app::maths {
namespace {

/// By quarters of a pixel. Each keeps the glyphs that it has drawn.
QHash<int, QRawFont> sizedFonts;

QRawFont fontOf(double pixels) {
    constexpr qsizetype mostSizes = 64;
    if (sizedFonts.isEmpty()) {
        // Fonts must not outlive the application.
        qAddPostRoutine([] { sizedFonts.clear(); });
        sizedFonts[64] = QRawFont(Font::path(), 16, QFont::PreferVerticalHinting);
    }
    const int quarters = std::max(qRound(pixels * 4), 4);
    if (!sizedFonts.contains(quarters)) {
        QRawFont font = *sizedFonts.begin();
        font.setPixelSize(quarters / 4.0);
        if (sizedFonts.size() == mostSizes)
            sizedFonts.clear();
        sizedFonts[quarters] = font;
    }
    return sizedFonts[quarters];
}

/// At least a pixel each way, and as thick as any other rule of its thickness.
QRect onPixels(const QRectF& area) {
    const auto snap = [](double start, double length, bool thin) {
        return std::pair(qRound(start), std::max(thin ? qRound(length) : qRound(start + length) - qRound(start), 1));
    };
    const auto [left, width] = snap(area.left(), area.width(), area.width() < area.height());
    const auto [top, height] = snap(area.top(), area.height(), area.height() < area.width());
    return {left, top, width, height};
}

} // namespace

QColor inTheme(const QColor& named, const QColor& ink) {
    if (!named.isValid() || named.hslSaturation() == 0)
        return named.lightness() > 60 && named.lightness() < 200 ? named : ink;
    const bool onDark = ink.lightness() > 127;
    const int lightness = onDark ? std::max(named.lightness(), 195) : std::min(named.lightness(), 115);
    return QColor::fromHsl(named.hslHue(), named.hslSaturation(), lightness);
}

void paint(QPainter& painter, const Box& box, QPoint origin, double em, const QColor& ink) {
    painter.setRenderHint(QPainter::Antialiasing);
    const double right = painter.device()->width();
    for (const Mark& mark : box.marks) {
        const QRectF area(origin + mark.area.topLeft() * em, mark.area.size() * em);
        if (area.left() > right + em)
            continue;
        QColor colour = inTheme(mark.colour, ink);
        painter.setPen(QPen(colour, std::max(0.045 * em, 1.0)));
        switch (mark.kind) {
        case Mark::Glyph: {
            QGlyphRun run;
            run.setRawFont(fontOf(mark.size * em));
            run.setGlyphIndexes({mark.glyph});
            run.setPositions({QPointF(area.left(), qRound(area.top() - mark.joint * em) + qRound(mark.joint * em))});
            painter.drawGlyphRun({}, run);
            break;
        }
        case Mark::Text:
            painter.setFont(Font::fallback(mark.size * em));
            painter.drawText(QPointF(area.left(), qRound(area.top())), mark.text);
            break;
        case Mark::Rule:
            painter.fillRect(onPixels(area), colour);
            break;
        case Mark::Frame: {
            const int thickness = std::max(qRound(0.04 * em), 1);
            const QRect outer = onPixels(area);
            for (const QRect& side : QRegion(outer) - outer.adjusted(thickness, thickness, -thickness, -thickness))
                painter.fillRect(side, colour);
            break;
        }
        case Mark::Stroke:
            painter.drawLine(area.topLeft(), area.bottomRight());
            break;
        case Mark::Shade:
            colour.setAlphaF(0.25F);
            painter.fillRect(onPixels(area), colour);
            break;
        }
    }
}

} // namespace parlor::app::maths
