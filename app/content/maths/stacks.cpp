#include "app/content/maths/layout.h"

namespace parlor::app::maths {
namespace {

/// TeX's space beside a fraction without brackets, and between the lines of a double rule.
constexpr double fractionMargin = 0.12;
constexpr double ruleGap = 0.2;
/// Also TeX's: how far a subscript hangs below a tall body, and the room beyond a limit.
constexpr double subscriptDrop = 0.05;
constexpr double limitMargin = 0.1;

} // namespace

Box Layout::largeOperator(const QJsonObject& node, const Style& style) {
    const double height =
        style.level == Style::Display ? font_.constant(HB_OT_MATH_CONSTANT_DISPLAY_OPERATOR_MIN_HEIGHT) : 0;
    return font_.tall(node[u"text"].toString(), height).scaled(style.scale()).centredOn(axis(style));
}

Box Layout::scripts(const QJsonObject& node, const Style& style) {
    const Box body = boxOf(node[u"body"], style);
    const QString limits = node[u"body"][u"limits"].toString();
    if (limits == u"always" || (limits == u"displayed" && style.level == Style::Display))
        return withLimits(body, node, style);

    const auto get = [&](hb_ot_math_constant_t name) { return measure(name, style); };
    const Box over = boxOf(node[u"over"], style.ofScript());
    const Box under = boxOf(node[u"under"], style.ofScript().crampedToo());
    double up = std::max({get(style.cramped ? HB_OT_MATH_CONSTANT_SUPERSCRIPT_SHIFT_UP_CRAMPED
                                            : HB_OT_MATH_CONSTANT_SUPERSCRIPT_SHIFT_UP),
                          body.isCharacter ? 0 : body.ascent - get(HB_OT_MATH_CONSTANT_SUPERSCRIPT_BASELINE_DROP_MAX),
                          over.descent + get(HB_OT_MATH_CONSTANT_SUPERSCRIPT_BOTTOM_MIN)});
    double down = std::max({get(HB_OT_MATH_CONSTANT_SUBSCRIPT_SHIFT_DOWN),
                            body.isCharacter ? 0 : body.descent + subscriptDrop * style.scale(),
                            under.ascent - get(HB_OT_MATH_CONSTANT_SUBSCRIPT_TOP_MAX)});
    const double lacking = get(HB_OT_MATH_CONSTANT_SUB_SUPERSCRIPT_GAP_MIN) - (up - over.descent + down - under.ascent);
    if (node.contains(u"over") && node.contains(u"under") && lacking > 0) {
        const double headroom = get(HB_OT_MATH_CONSTANT_SUPERSCRIPT_BOTTOM_MAX_WITH_SUBSCRIPT) - (up - over.descent);
        const double lift = std::clamp(headroom, 0.0, lacking);
        up += lift;
        down += lacking - lift;
    }

    Box box;
    box.append(body);
    box.width = body.width - body.slant;
    if (node.contains(u"under"))
        box.append(under, -down);
    if (node.contains(u"over"))
        box.place(over, body.width, up);
    box.width += get(HB_OT_MATH_CONSTANT_SPACE_AFTER_SCRIPT);
    return box;
}

Box Layout::withLimits(const Box& body, const QJsonObject& node, const Style& style) {
    const Box over = boxOf(node[u"over"], style.ofScript());
    const Box under = boxOf(node[u"under"], style.ofScript().crampedToo());
    const double width = std::max({body.width, over.width, under.width});
    const double lean = body.isCharacter ? 0 : body.slant;
    Box box{.width = width};
    box.placeCentred(body, 0);
    if (!over.marks.isEmpty()) {
        box.place(over, (width - over.width + lean) / 2,
                  body.ascent + std::max(measure(HB_OT_MATH_CONSTANT_UPPER_LIMIT_BASELINE_RISE_MIN, style),
                                         measure(HB_OT_MATH_CONSTANT_UPPER_LIMIT_GAP_MIN, style) + over.descent));
        box.ascent += limitMargin * style.scale();
    }
    if (!under.marks.isEmpty()) {
        box.place(under, std::max(width - under.width - lean, 0.0) / 2,
                  -body.descent - std::max(measure(HB_OT_MATH_CONSTANT_LOWER_LIMIT_BASELINE_DROP_MIN, style),
                                           measure(HB_OT_MATH_CONSTANT_LOWER_LIMIT_GAP_MIN, style) + under.ascent));
        box.descent += limitMargin * style.scale();
    }
    return box;
}

Box Layout::arrow(const QJsonObject& node, const Style& style) {
    const Box over = boxOf(node[u"over"], style.ofScript());
    const Box under = boxOf(node[u"under"], style.ofScript());
    const double length = std::max(std::max(over.width, under.width) / style.scale() + 0.8, 1.4);
    const Box shaft = font_.wide(node[u"text"].toString(), length).scaled(style.scale());
    const double clearance = 0.05 * style.scale();
    Box box{.width = std::max({shaft.width, over.width, under.width})};
    box.placeCentred(shaft, 0);
    box.placeCentred(over, shaft.ascent + clearance + over.descent);
    box.placeCentred(under, -shaft.descent - clearance - under.ascent);
    return box;
}

Box Layout::fraction(const QJsonObject& node, const Style& style) {
    const auto get = [&](hb_ot_math_constant_t displayed, hb_ot_math_constant_t otherwise) {
        return measure(style.level == Style::Display ? displayed : otherwise, style);
    };
    const Box over = boxOf(node[u"over"], style.ofFraction());
    const Box under = boxOf(node[u"under"], style.ofFraction().crampedToo());
    Box stack{.width = std::max(over.width, under.width)};
    double up = 0;
    double down = 0;
    if (node[u"bar"].toBool()) {
        const double thickness = measure(HB_OT_MATH_CONSTANT_FRACTION_RULE_THICKNESS, style);
        // On a screen, the font's least gap would be less than a pixel.
        const double clearance = std::max(
            get(HB_OT_MATH_CONSTANT_FRACTION_NUM_DISPLAY_STYLE_GAP_MIN, HB_OT_MATH_CONSTANT_FRACTION_NUMERATOR_GAP_MIN),
            0.1 * style.size);
        up = std::max(get(HB_OT_MATH_CONSTANT_FRACTION_NUMERATOR_DISPLAY_STYLE_SHIFT_UP,
                          HB_OT_MATH_CONSTANT_FRACTION_NUMERATOR_SHIFT_UP),
                      axis(style) + thickness / 2 + clearance + over.descent);
        down = std::max(get(HB_OT_MATH_CONSTANT_FRACTION_DENOMINATOR_DISPLAY_STYLE_SHIFT_DOWN,
                            HB_OT_MATH_CONSTANT_FRACTION_DENOMINATOR_SHIFT_DOWN),
                        -axis(style) + thickness / 2 + clearance + under.ascent);
        stack.addRule({0, -axis(style) - thickness / 2, stack.width, thickness});
    } else {
        up = get(HB_OT_MATH_CONSTANT_STACK_TOP_DISPLAY_STYLE_SHIFT_UP, HB_OT_MATH_CONSTANT_STACK_TOP_SHIFT_UP);
        down =
            get(HB_OT_MATH_CONSTANT_STACK_BOTTOM_DISPLAY_STYLE_SHIFT_DOWN, HB_OT_MATH_CONSTANT_STACK_BOTTOM_SHIFT_DOWN);
        const double lacking = get(HB_OT_MATH_CONSTANT_STACK_DISPLAY_STYLE_GAP_MIN, HB_OT_MATH_CONSTANT_STACK_GAP_MIN) -
                               (up - over.descent + down - under.ascent);
        up += std::max(lacking, 0.0) / 2;
        down += std::max(lacking, 0.0) / 2;
    }
    stack.placeCentred(over, up);
    stack.placeCentred(under, -down);

    const double height = (style.level == Style::Display ? 2.39 : 1.01) * style.scale();
    const auto side = [&](QStringView name) {
        return node.contains(name) ? delimiterOf(node[name].toString(), height, style)
                                   : Box{.width = fractionMargin * style.scale()};
    };
    Box box;
    for (const Box& part : {side(u"left"), stack, side(u"right")})
        box.append(part);
    return box;
}

Box Layout::table(const QJsonObject& node, const Style& style) {
    const double em = style.size;
    const double thickness = font_.constant(HB_OT_MATH_CONSTANT_FRACTION_RULE_THICKNESS) * em;
    const QJsonArray columns = node[u"columns"].toArray();
    QList<QList<Box>> rows;
    QList<double> widths(columns.size());
    for (const auto& cells : node[u"rows"].toArray()) {
        QList<Box>& boxes = rows.emplaceBack();
        for (const auto& cell : cells.toArray()) {
            boxes << boxOf(cell, {.size = em, .colour = style.colour});
            widths[boxes.size() - 1] = std::max(widths[boxes.size() - 1], boxes.last().width);
        }
    }

    const QVariantList bars = node[u"bars"].toArray().toVariantList();
    QList<double> lefts;
    QList<double> barLefts;
    Box box;
    for (qsizetype column = 0; column <= columns.size(); ++column) {
        for (qsizetype bar = 0; bar < bars.count(column); ++bar) {
            barLefts << box.width + (bar > 0 ? ruleGap * em : 0);
            box.width = barLefts.last() + thickness;
        }
        if (column < columns.size()) {
            lefts << box.width + columns[column][u"before"].toDouble() * em;
            box.width = lefts.last() + widths[column] + columns[column][u"after"].toDouble() * em;
        }
    }

    // LaTeX's strut. Unlike there, tall rows are also kept from touching.
    const double strut = 1.2 * node[u"stretch"].toDouble() * em;
    const double clearance = 0.1 * em;
    double y = 0;
    for (qsizetype row = 0; row <= rows.size(); ++row) {
        for (int rule = 0; rule < node[u"rules"][row].toInt(); ++rule) {
            y += rule > 0 ? ruleGap * em : 0;
            box.addRule({0, y, box.width, thickness});
            y += thickness;
        }
        if (row == rows.size())
            break;
        double ascent = 0.7 * strut;
        double descent = 0.3 * strut;
        for (const Box& cell : std::as_const(rows[row])) {
            ascent = std::max(ascent, cell.ascent + clearance);
            descent = std::max(descent, cell.descent + clearance);
        }
        for (qsizetype column = 0; column < rows[row].size(); ++column) {
            const QString align = columns[column][u"align"].toString();
            const double spare = widths[column] - rows[row][column].width;
            box.place(rows[row][column],
                      lefts[column] + (align == u"l"   ? 0
                                       : align == u"r" ? spare
                                                       : spare / 2),
                      -y - ascent);
        }
        y += ascent + descent + node[u"gaps"][row].toDouble() * em;
    }
    box.descent = std::max(box.descent, y);
    for (const double left : std::as_const(barLefts))
        box.addRule({left, 0, thickness, box.descent});
    return box.centredOn(axis(style));
}

} // namespace parlor::app::maths
