#include "app/printing/html_formulas.h"

#include "app/content/embeds/placeholders.h"
#include "app/content/maths/font.h"
#include "app/content/maths/typeset.h"
#include "app/printing/html_text.h"

namespace parlor::app {
namespace {

/// In its own ems. The style sheet shrinks one that is still too wide for the page.
constexpr double formulaRoom = 36;

QString inUnits(double ems) {
    return QString::number(qRound(ems * Outlines::unitsPerEm));
}

QString pathData(const QPainterPath& path) {
    QString data;
    for (int i = 0; i < path.elementCount(); ++i) {
        const QPainterPath::Element point = path.elementAt(i);
        data += point.isMoveTo() ? u'M' : point.isLineTo() ? u'L' : point.isCurveTo() ? u'C' : u' ';
        data += QString("%1 %2").arg(qRound(point.x)).arg(qRound(point.y));
    }
    return data;
}

QString tintOf(const maths::Mark& mark) {
    const QColor onLight = Outlines::colourOf(mark, Qt::black);
    QString opacity = onLight.alpha() < 255 ? QString(R"( opacity="%1")").arg(onLight.alphaF(), 0, 'f', 2) : "";
    if (!mark.colour.isValid())
        return opacity;
    return opacity + QString(R"( class="tinted" style="--light:%1;--dark:%2")")
                         .arg(onLight.name(), Outlines::colourOf(mark, Qt::white).name());
}

} // namespace

QString HtmlFormulas::markupOf(const Run& run) {
    const maths::Box box = run.typeset->fitted(formulaRoom, true);
    const double width = std::max(box.width, 0.01);
    const double height = std::max(box.height(), 0.01);
    const auto inText = [](double ems) { return QString::number(ems * Placeholders::magnification, 'f', 3); };
    QString html = QString(R"(<span class="maths"><svg aria-hidden="true" viewBox="0 %1 %2 %3" )"
                           R"(style="width:%4em;vertical-align:%5em">)")
                       .arg(inUnits(-box.ascent), inUnits(width), inUnits(height), inText(width), inText(-box.descent));
    for (const maths::Mark& mark : box.marks)
        html += markupOf(mark);
    return html + R"(</svg><span class="source">)" + asHtmlText(run.text).replace(QChar::LineSeparator, u'\n') +
           "</span></span>";
}

QString HtmlFormulas::markupOf(const maths::Mark& mark) {
    const QString x = inUnits(mark.area.left());
    const QString y = inUnits(mark.area.top());
    if (mark.kind == maths::Mark::Text) {
        const int size = maths::Font::fallback(mark.size * Outlines::unitsPerEm).pixelSize();
        return QString(R"(<text x="%1" y="%2" font-size="%3"%4>%5</text>)")
            .arg(x, y, QString::number(size), tintOf(mark), asHtmlText(mark.text));
    }
    if (mark.kind != maths::Mark::Glyph)
        return QString(R"(<path d="%1"%2/>)").arg(pathData(outlines_.of(mark)), tintOf(mark));
    glyphs_.insert(mark.glyph);
    return QString(R"svg(<use href="#g%1" transform="matrix(%2 0 0 %2 %3 %4)"%5/>)svg")
        .arg(QString::number(mark.glyph), QString::number(mark.size, 'f', 3), x, y, tintOf(mark));
}

QString HtmlFormulas::definitions() {
    QString paths;
    for (const std::uint32_t glyph : glyphs_)
        paths += QString("<path id=\"g%1\" d=\"%2\"/>\n").arg(glyph).arg(pathData(outlines_.ofGlyph(glyph)));
    return paths.isEmpty() ? paths : "<svg class=\"glyphs\" aria-hidden=\"true\"><defs>\n" + paths + "</defs></svg>\n";
}

} // namespace parlor::app
