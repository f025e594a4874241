#pragma once

#include "app/content/maths/font.h"
#include "app/content/maths/typeset.h"

#include <QJsonArray>
#include <QJsonObject>

namespace parlor::app::maths {

/// TeX's styles, with the size and colour that commands have set.
struct Style {
    enum Level : std::uint8_t { Display, Text, Script, ScriptScript };

    Level level = Text;
    /// Under a bar or a root, where superscripts stay lower.
    bool cramped = false;
    double size = 1;
    QColor colour = {};

    double scale() const { return size * (level == ScriptScript ? 0.55 : level == Script ? 0.7 : 1); }
    Style at(Level other) const { return {other, cramped, size, colour}; }
    Style crampedToo() const { return {level, true, size, colour}; }
    Style ofScript() const { return at(level < Script ? Script : ScriptScript); }
    Style ofFraction() const { return level == Display ? at(Text) : ofScript(); }
};

/// Lays out the nodes of resources/maths/tree.js by TeX's rules, with the measures of the font's MATH table.
class Layout {
public:
    /// Null if the formula is past a limit.
    static TypesetPointer typeset(const Font& font, const QJsonArray& items, bool displayed);

private:
    enum Class : std::uint8_t { Ordinary, Operator, Binary, Relation, Open, Close, Punctuation, Inner, Space, Break };

    struct Atom {
        QJsonObject node;
        Style style;
        Class type;
        Box box = {};
        double gapBefore = 0;
    };

    static constexpr qsizetype mostWork = 300'000;

    explicit Layout(const Font& font) : font_(font) {}

    // layout.cpp: lists, and the spaces in them.
    static void collect(const QJsonArray& items, const Style& style, QList<Atom>& atoms);
    static void space(QList<Atom>& atoms);
    static Box joined(const QList<Atom>& atoms);
    static Typeset inPieces(const QList<Atom>& atoms);
    QList<Atom> atomsOf(const QJsonArray& items, const Style& style);
    Box boxOf(const QJsonValue& node, const Style& style);
    double measure(hb_ot_math_constant_t name, const Style& style) const;
    double axis(const Style& style) const { return measure(HB_OT_MATH_CONSTANT_AXIS_HEIGHT, style); }
    Box row(const QJsonObject& node, const Style& style);
    Box word(const QJsonObject& node, const Style& style);
    Box symbol(const QJsonObject& node, const Style& style);
    Box gap(const QJsonObject& node, const Style& style);
    Box rule(const QJsonObject& node, const Style& style);
    Box adjusted(const QJsonObject& node, const Style& style);

    // stacks.cpp: parts above one another.
    Box largeOperator(const QJsonObject& node, const Style& style);
    Box scripts(const QJsonObject& node, const Style& style);
    Box withLimits(const Box& body, const QJsonObject& node, const Style& style);
    Box arrow(const QJsonObject& node, const Style& style);
    Box fraction(const QJsonObject& node, const Style& style);
    Box table(const QJsonObject& node, const Style& style);

    // surrounds.cpp: what is drawn to the size of a part.
    Box delimiterOf(const QString& character, double height, const Style& style) const;
    Box delimiter(const QJsonObject& node, const Style& style);
    Box fenced(const QJsonObject& node, const Style& style);
    Box root(const QJsonObject& node, const Style& style);
    Box accent(const QJsonObject& node, const Style& style);
    Box span(const QJsonObject& node, const Style& style);
    Box line(const QJsonObject& node, const Style& style);
    Box enclosure(const QJsonObject& node, const Style& style);

    const Font& font_;
    int depth_ = 0;
    /// How many marks have been copied from box to box.
    qsizetype work_ = 0;
    bool pastLimit_ = false;
};

} // namespace parlor::app::maths
