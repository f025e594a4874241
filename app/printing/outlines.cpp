#include "app/printing/outlines.h"

#include "app/content/maths/font.h"
#include "app/content/maths/painter.h"

namespace parlor::app {

QPainterPath Outlines::ofGlyph(std::uint32_t glyph) {
    if (!font_.isValid())
        font_ = QRawFont(maths::Font::path(), unitsPerEm, QFont::PreferNoHinting);
    if (!glyphs_.contains(glyph)) {
        glyphs_[glyph] = font_.pathForGlyph(glyph);
        glyphs_[glyph].setFillRule(Qt::WindingFill);
    }
    return glyphs_[glyph];
}

QPainterPath Outlines::of(const maths::Mark& mark) {
    const QRectF area(mark.area.topLeft() * unitsPerEm, mark.area.size() * unitsPerEm);
    QPainterPathStroker pen;
    pen.setWidth(0.045 * unitsPerEm);
    pen.setJoinStyle(Qt::MiterJoin);
    QPainterPath path;
    switch (mark.kind) {
    case maths::Mark::Glyph:
        return QTransform(mark.size, 0, 0, mark.size, area.left(), area.top()).map(ofGlyph(mark.glyph));
    case maths::Mark::Text:
        break;
    case maths::Mark::Rule:
    case maths::Mark::Shade:
        path.addRect(area);
        break;
    case maths::Mark::Frame:
        path.addRect(area.marginsRemoved(QMarginsF() + pen.width() / 2));
        return pen.createStroke(path);
    case maths::Mark::Stroke:
        path.moveTo(area.topLeft());
        path.lineTo(area.bottomRight());
        return pen.createStroke(path);
    }
    return path;
}

QColor Outlines::colourOf(const maths::Mark& mark, const QColor& ink) {
    QColor colour = maths::inTheme(mark.colour, ink);
    if (mark.kind == maths::Mark::Shade)
        colour.setAlphaF(0.25F);
    return colour;
}

} // namespace parlor::app
