#include "app/content/maths/layout.h"

#include <cmath>

namespace parlor::app::maths {
namespace {

/// The font's delimiters fall just short of TeX's round sizes.
constexpr double shortfall = 0.98;

} // namespace

Box Layout::delimiterOf(const QString& character, double height, const Style& style) const {
    if (character.isEmpty())
        return {.width = 0.12 * style.scale()};
    return font_.tall(character, height / style.scale()).scaled(style.scale()).centredOn(axis(style));
}

Box Layout::delimiter(const QJsonObject& node, const Style& style) {
    return delimiterOf(node[u"text"].toString(), node[u"height"].toDouble() * shortfall * style.size, style);
}

Box Layout::fenced(const QJsonObject& node, const Style& style) {
    QList<Atom> atoms = atomsOf(node[u"items"].toArray(), style);
    double reach = 0;
    for (const Atom& atom : std::as_const(atoms))
        reach = std::max({reach, atom.box.ascent - axis(style), atom.box.descent + axis(style)});
    // TeX's \delimiterfactor and \delimitershortfall.
    double height = std::max(2 * reach * 0.901, 2 * reach - 0.5 * style.size);
    // The font has sizes between TeX's, which look pinched.
    if (const double ems = height / style.scale(); ems > 1 && ems < 3)
        height = std::ceil(ems / 0.6) * 0.6 * shortfall * style.scale();
    for (Atom& atom : atoms) {
        const bool isMiddle = atom.node.value(u"kind") == "delimiter" && !atom.node.contains(u"height");
        if (isMiddle && work_ < mostWork) {
            atom.box = delimiterOf(atom.node.value(u"text").toString(), height, style);
            work_ += atom.box.marks.size();
        }
    }
    Box box;
    box.append(delimiterOf(node[u"left"].toString(), height, style));
    box.append(joined(atoms));
    box.append(delimiterOf(node[u"right"].toString(), height, style));
    return box;
}

Box Layout::root(const QJsonObject& node, const Style& style) {
    const Box body = boxOf(node[u"body"], style.crampedToo());
    const double thickness = measure(HB_OT_MATH_CONSTANT_RADICAL_RULE_THICKNESS, style);
    double clearance =
        std::max(measure(style.level == Style::Display ? HB_OT_MATH_CONSTANT_RADICAL_DISPLAY_STYLE_VERTICAL_GAP
                                                       : HB_OT_MATH_CONSTANT_RADICAL_VERTICAL_GAP,
                         style),
                 0.08 * style.size);
    const double needed = body.height() + clearance + thickness;
    Box sign = font_.tall("√", needed / style.scale()).scaled(style.scale());
    clearance += std::max(sign.height() - needed, 0.0) / 2;
    const double top = body.ascent + clearance + thickness;
    sign.marks.last().joint = sign.ascent + sign.marks.last().area.top();

    Box box;
    double x = 0;
    if (node.contains(u"index")) {
        const Box index = boxOf(node[u"index"], style.at(Style::ScriptScript));
        const double tucked = -measure(HB_OT_MATH_CONSTANT_RADICAL_KERN_AFTER_DEGREE, style);
        x = std::max(index.width + 0.1 * style.scale() - tucked, 0.0);
        box.place(index, x + tucked - index.width, top - 0.4 * sign.height() + index.descent);
    }
    box.place(sign, x, top - sign.ascent);
    x += sign.width;
    box.addRule({x - thickness / 2, -top, body.width + thickness, thickness});
    box.place(body, x);
    box.ascent = std::max(box.ascent, top + measure(HB_OT_MATH_CONSTANT_RADICAL_EXTRA_ASCENDER, style));
    return box;
}

Box Layout::accent(const QJsonObject& node, const Style& style) {
    const Box body = boxOf(node[u"body"], style.crampedToo());
    const double width = node[u"wide"].toBool() ? 0.85 * body.width / style.scale() : 0;
    const Box mark = font_.wide(node[u"text"].toString(), width).scaled(style.scale());
    Box box = body;
    box.place(mark, (body.isCharacter ? body.accentAt : body.width / 2) - mark.width / 2,
              std::max(body.ascent - measure(HB_OT_MATH_CONSTANT_ACCENT_BASE_HEIGHT, style), 0.0));
    box.width = body.width;
    return box;
}

Box Layout::span(const QJsonObject& node, const Style& style) {
    const Box body = boxOf(node[u"body"], style);
    const Box mark = font_.wide(node[u"text"].toString(), body.width / style.scale()).scaled(style.scale());
    const double clearance = node[u"gap"].toDouble() * style.scale();
    Box box{.width = std::max(body.width, mark.width)};
    box.placeCentred(body, 0);
    box.placeCentred(mark, node[u"below"].toBool() ? -body.descent - clearance - mark.ascent
                                                   : body.ascent + clearance + mark.descent);
    return box;
}

Box Layout::line(const QJsonObject& node, const Style& style) {
    const bool below = node[u"below"].toBool();
    const double thickness = measure(HB_OT_MATH_CONSTANT_OVERBAR_RULE_THICKNESS, style);
    const double clearance = measure(HB_OT_MATH_CONSTANT_OVERBAR_VERTICAL_GAP, style);
    Box box;
    box.append(boxOf(node[u"body"], below ? style : style.crampedToo()));
    // Short of the sides, so that the bars of two neighbours are not read as one.
    box.addRule({thickness, below ? box.descent + clearance : -box.ascent - clearance - thickness,
                 std::max(box.width - 2 * thickness, 0.0), thickness});
    (below ? box.descent : box.ascent) += thickness;
    return box;
}

Box Layout::enclosure(const QJsonObject& node, const Style& style) {
    const Box body = boxOf(node[u"body"], style);
    const QJsonArray lines = node[u"lines"].toArray();
    const bool padded = lines.contains("frame") || node.contains(u"fill");
    const double margin = (padded ? 0.3 : 0.1) * style.scale();
    const double thickness = font_.constant(HB_OT_MATH_CONSTANT_FRACTION_RULE_THICKNESS) * style.size;
    const QRectF area(0, -body.ascent - margin, body.width + (padded ? 2 * margin : 0), body.height() + 2 * margin);

    Box box{.width = area.width(), .ascent = -area.top(), .descent = area.bottom()};
    if (node.contains(u"fill"))
        box.marks.append({.kind = Mark::Shade, .area = area, .colour = QColor::fromString(node[u"fill"].toString())});
    box.placeCentred(body, 0);
    const auto stroke = [&](QPointF from, QPointF to) { box.marks.append({.kind = Mark::Stroke, .area = {from, to}}); };
    if (lines.contains("frame"))
        box.marks.append({.kind = Mark::Frame, .area = area});
    if (lines.contains("rising"))
        stroke(area.bottomLeft(), area.topRight());
    if (lines.contains("falling"))
        stroke(area.topLeft(), area.bottomRight());
    if (lines.contains("level"))
        box.addRule({0, -axis(style), area.width(), thickness});
    if (lines.contains("slash")) {
        const QPointF middle(area.center().x(), -axis(style));
        const QPointF half = QPointF(0.22, -0.45) * style.scale();
        stroke(middle - half, middle + half);
    }
    return box;
}

} // namespace parlor::app::maths
