#include "app/content/maths/layout.h"

#include <QHash>
#include <array>

namespace parlor::app::maths {
namespace {

constexpr int deepest = 200;
/// In ems.
constexpr double tallest = 200;
constexpr double widest = 2000;

bool isWithinLimits(const Box& box) {
    return std::abs(box.ascent) + std::abs(box.descent) <= tallest && std::abs(box.width) <= widest;
}

} // namespace

TypesetPointer Layout::typeset(const Font& font, const QJsonArray& items, bool displayed) {
    Layout layout(font);
    Typeset result = inPieces(layout.atomsOf(items, {displayed ? Style::Display : Style::Text}));
    result.displayed = displayed;
    const Box whole = result.fitted(widest, true);
    result.area = std::max(whole.width, 1.0) * std::max(whole.height(), 1.0);
    if (layout.pastLimit_ || !isWithinLimits(whole) || whole.marks.isEmpty())
        return nullptr;
    return std::make_shared<const Typeset>(std::move(result));
}

/// A change of style does not make a group: its atoms are spaced with their neighbours.
void Layout::collect(const QJsonArray& items, const Style& style, QList<Atom>& atoms) {
    static const QHash<QString, Class> classes{{"op", Operator}, {"bin", Binary},        {"rel", Relation},
                                               {"open", Open},   {"close", Close},       {"inner", Inner},
                                               {"space", Space}, {"punct", Punctuation}, {"break", Break}};
    for (const auto& item : items) {
        const QJsonObject node = item.toObject();
        const QString kind = node[u"kind"].toString();
        if (kind == u"style") {
            Style inner = style.at(Style::Level(node[u"level"].toInt(style.level)));
            inner.size = node[u"size"].toDouble(style.size);
            if (node.contains(u"colour"))
                inner.colour = QColor::fromString(node[u"colour"].toString());
            collect(node[u"items"].toArray(), inner, atoms);
        } else if (kind == u"choice") {
            collect(node[u"styles"][style.level].toArray(), style, atoms);
        } else {
            atoms.append({node, style, classes.value(node[u"atom"].toString(kind), Ordinary)});
        }
    }
}

void Layout::space(QList<Atom>& atoms) {
    // In eighteenths of an em, by the classes on the left and on the right. Scripts have only the positive ones.
    constexpr std::array<std::array<int, 8>, 8> gaps{{{0, 3, -4, -5, 0, 0, 0, -3},
                                                      {3, 3, 0, -5, 0, 0, 0, -3},
                                                      {-4, -4, 0, 0, -4, 0, 0, -4},
                                                      {-5, -5, 0, 0, -5, 0, 0, -5},
                                                      {0, 0, 0, 0, 0, 0, 0, 0},
                                                      {0, 3, -4, -5, 0, 0, 0, -3},
                                                      {-3, -3, 0, -3, -3, -3, -3, -3},
                                                      {-3, 3, -4, -5, -3, 0, -3, -3}}};
    QList<Atom*> solid;
    for (Atom& atom : atoms) {
        if (atom.type < Space)
            solid << &atom;
    }
    for (qsizetype i = 0; i < solid.size(); ++i) {
        Atom& atom = *solid[i];
        const Class before = i > 0 ? solid[i - 1]->type : Open;
        const Class after = i + 1 < solid.size() ? solid[i + 1]->type : Close;
        const bool hasOperands = (before == Ordinary || before == Close || before == Inner) && after != Relation &&
                                 after != Close && after != Punctuation;
        if (atom.type == Binary && !hasOperands)
            atom.type = Ordinary;
        const int units = gaps[before][atom.type];
        if (units > 0 || atom.style.level < Style::Script)
            atom.gapBefore = std::abs(units) / 18.0 * atom.style.scale();
    }
}

QList<Layout::Atom> Layout::atomsOf(const QJsonArray& items, const Style& style) {
    QList<Atom> atoms;
    collect(items, style, atoms);
    space(atoms);
    for (Atom& atom : atoms)
        atom.box = boxOf(atom.node, atom.style);
    return atoms;
}

Box Layout::joined(const QList<Atom>& atoms) {
    if (atoms.size() == 1)
        return atoms.first().box;
    Box box;
    double x = 0;
    for (const Atom& atom : atoms) {
        box.place(atom.box, x + atom.gapBefore);
        x += atom.gapBefore + atom.box.width;
    }
    box.width = x;
    return box;
}

Typeset Layout::inPieces(const QList<Atom>& atoms) {
    Typeset result;
    int brackets = 0;
    double pending = 0;
    Class before = Break;
    for (const Atom& atom : atoms) {
        if (atom.type == Space) {
            pending += atom.box.width;
            continue;
        }
        if (atom.type == Break) {
            before = Break;
            continue;
        }
        const double distance = std::exchange(pending, 0) + atom.gapBefore;
        const bool spaced = distance >= 0.9;
        const bool startsRelation = atom.type == Relation && before != Relation;
        if (before == Break || spaced || startsRelation || atom.type == Binary || before == Punctuation) {
            const Typeset::Break start = before == Break  ? Typeset::Forced
                                         : spaced         ? Typeset::AtSpace
                                         : brackets > 0   ? Typeset::InBrackets
                                         : startsRelation ? Typeset::AtRelation
                                                          : Typeset::AtOperator;
            result.pieces.append({atom.box, distance, start});
        } else {
            Box& box = result.pieces.last().box;
            box.place(atom.box, box.width + distance);
        }
        brackets = std::max(brackets + (atom.type == Open ? 1 : atom.type == Close ? -1 : 0), 0);
        before = atom.type;
    }
    return result;
}

Box Layout::boxOf(const QJsonValue& node, const Style& style) {
    static const QHash<QString, Box (Layout::*)(const QJsonObject&, const Style&)> kinds{
        {"row", &Layout::row},
        {"word", &Layout::word},
        {"symbol", &Layout::symbol},
        {"space", &Layout::gap},
        {"break", &Layout::gap},
        {"rule", &Layout::rule},
        {"adjusted", &Layout::adjusted},
        {"operator", &Layout::largeOperator},
        {"scripts", &Layout::scripts},
        {"arrow", &Layout::arrow},
        {"fraction", &Layout::fraction},
        {"table", &Layout::table},
        {"fenced", &Layout::fenced},
        {"delimiter", &Layout::delimiter},
        {"root", &Layout::root},
        {"accent", &Layout::accent},
        {"span", &Layout::span},
        {"line", &Layout::line},
        {"enclosure", &Layout::enclosure}};
    pastLimit_ = pastLimit_ || depth_ == deepest || work_ > mostWork;
    if (pastLimit_ || !node.isObject())
        return {};
    ++depth_;
    const auto method = kinds.value(node[u"kind"].toString());
    Box box = method != nullptr ? (this->*method)(node.toObject(), style) : joined(atomsOf({node}, style));
    --depth_;
    work_ += 1 + box.marks.size();
    if (!isWithinLimits(box)) {
        pastLimit_ = true;
        return {};
    }
    if (style.colour.isValid()) {
        for (Mark& mark : box.marks)
            mark.colour = mark.colour.isValid() ? mark.colour : style.colour;
    }
    return box;
}

double Layout::measure(hb_ot_math_constant_t name, const Style& style) const {
    return font_.constant(name) * style.scale();
}

Box Layout::row(const QJsonObject& node, const Style& style) {
    return joined(atomsOf(node[u"items"].toArray(), style));
}

Box Layout::word(const QJsonObject& node, const Style& style) {
    Box box = font_.text(node[u"text"].toString(), std::max(style.level - Style::Text, 0)).scaled(style.scale());
    box.slant = 0;
    return box;
}

Box Layout::symbol(const QJsonObject& node, const Style& style) {
    Box box = font_.text(node[u"text"].toString(), std::max(style.level - Style::Text, 0)).scaled(style.scale());
    box.width += box.slant;
    return box;
}

Box Layout::gap(const QJsonObject& node, const Style& style) {
    return {.width = node[u"width"].toDouble() * style.scale()};
}

Box Layout::rule(const QJsonObject& node, const Style& style) {
    const double height = std::max(node[u"height"].toDouble(), 0.0);
    Box box;
    box.addRule({0, -height - node[u"raise"].toDouble(), std::max(node[u"width"].toDouble(), 0.0), height});
    if (box.width == 0 || height == 0)
        box.marks.clear();
    return box.scaled(style.size);
}

Box Layout::adjusted(const QJsonObject& node, const Style& style) {
    Box body = boxOf(node[u"body"], style);
    if (node[u"hidden"].toBool())
        body.marks.clear();
    if (node[u"centred"].toBool())
        return body.centredOn(axis(style));
    Box box;
    box.place(body, -body.width * node[u"overhang"].toDouble(), node[u"raise"].toDouble() * style.scale());
    if (node.contains(u"overhang"))
        box.width = 0;
    if (node[u"noAscent"].toBool())
        box.ascent = 0;
    if (node[u"noDescent"].toBool())
        box.descent = 0;
    return box;
}

} // namespace parlor::app::maths
