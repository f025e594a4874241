#include "app/documents/maths/formulas.h"
#include "app/documents/maths/latex.h"
#include "app/documents/office/office_file.h"
#include "app/documents/text/symbol_fonts.h"

#include <span>

namespace parlor::app {
namespace {

using namespace latex;

QString one(const XmlNode& node);

QString all(std::span<const XmlNode> nodes) {
    QString formula;
    for (const XmlNode& node : nodes) {
        const QString piece = one(node);
        // Two numbers side by side are not one number.
        if (!formula.isEmpty() && !piece.isEmpty() && formula.back().isDigit() && node.name == u"mn")
            formula += "\\,";
        append(formula, piece);
    }
    return formula;
}

bool isBracket(const XmlNode& node, QStringView brackets) {
    const QString text = node.text.trimmed();
    return node.name == u"mo" && text.size() == 1 && brackets.contains(text[0]);
}

QString row(std::span<const XmlNode> nodes) {
    if (nodes.size() == 3 && isBracket(nodes[0], u"([{|‖⟨⌊⌈") && isBracket(nodes[2], u")]}|‖⟩⌋⌉"))
        return bracketed(nodes[0].text.trimmed(), one(nodes[1]), nodes[2].text.trimmed());
    if (nodes.size() == 2 && isBracket(nodes[0], u"{"))
        return bracketed("{", one(nodes[1]), {});
    return all(nodes);
}

QString token(const XmlNode& node) {
    // LibreOffice takes these signs from its own font.
    QString text = node.text;
    text.replace(u'\uE083', u'+').replace(u'\uE084', u'<').replace(u'\uE085', u'>').replace(u'\uE089', u'∈');
    text = shownIn(SymbolFont::None, text);
    if (node.name == u"mtext" || node.name == u"ms")
        return words(text);
    return inAlphabet(node.attribute(u"mathvariant"), upright(text.trimmed()));
}

QString fenced(const XmlNode& node) {
    const auto given = [&](QStringView name, const QString& usual) {
        return node.attribute(name).isNull() ? usual : node.attribute(name);
    };
    const QString separators = given(u"separators", ",").remove(u' ');
    QString inside;
    for (qsizetype i = 0; i < std::ssize(node.children); ++i) {
        if (i > 0 && !separators.isEmpty())
            append(inside, symbols(separators[std::min(i, separators.size()) - 1]));
        append(inside, one(node.children[i]));
    }
    return bracketed(given(u"open", "("), inside, given(u"close", ")"));
}

QString table(const XmlNode& node) {
    QList<QStringList> rows;
    for (const XmlNode& line : node.children) {
        QStringList cells;
        for (const XmlNode& cell : line.children)
            cells << one(cell);
        rows << cells;
    }
    return rows.size() == 1 && rows[0].size() == 1 ? rows[0][0] : grid("matrix", rows);
}

/// A base, pairs of scripts after it, a marker, and pairs of scripts before it.
QString manyScripts(const XmlNode& node) {
    QString formula = one(node.child(0));
    bool isBefore = false;
    for (std::size_t i = 1; i < node.children.size(); i += 2) {
        if (node.children[i].name == u"mprescripts") {
            isBefore = true;
            ++i;
        }
        const QString lower = one(node.child(i));
        const QString upper = one(node.child(i + 1));
        formula = isBefore ? scripted({}, lower, upper) + formula : scripted(formula, lower, upper);
    }
    return formula;
}

QString enclosed(const XmlNode& node) {
    const QString notation = node.attribute(u"notation");
    const QString name = notation.contains(u"strike") ? "cancel"
                         : notation == u"radical"     ? "sqrt"
                         : notation == u"top"         ? "overline"
                         : notation == u"bottom"      ? "underline"
                                                      : "boxed";
    return command(name, all(node.children));
}

QString one(const XmlNode& node) {
    const QString& name = node.name;
    const auto part = [&](std::size_t index) { return one(node.child(index)); };
    if (name == u"mi" || name == u"mn" || name == u"mo" || name == u"mtext" || name == u"ms")
        return token(node);
    if (name == u"mfrac") {
        const QString line = node.attribute(u"linethickness");
        const bool hasBar = !line.startsWith(u'0') || line.contains(u'.');
        return hasBar ? command("frac", part(0), part(1)) : u'{' + part(0) + " \\atop " + part(1) + u'}';
    }
    if (name == u"msqrt")
        return root({}, all(node.children));
    if (name == u"mroot")
        return root(part(1), part(0));
    if (name == u"msup")
        return scripted(part(0), {}, part(1));
    if (name == u"msub" || name == u"msubsup" || name == u"munderover")
        return scripted(part(0), part(1), part(2));
    if (name == u"munder" || name == u"mover")
        return stacked(part(0), part(1), name == u"mover");
    if (name == u"mmultiscripts")
        return manyScripts(node);
    if (name == u"mfenced")
        return fenced(node);
    if (name == u"mtable")
        return table(node);
    if (name == u"menclose")
        return enclosed(node);
    if (name == u"mspace")
        return "\\,";
    if (name == u"maction")
        return part(0);
    if (name == u"mphantom" || name.startsWith(u"annotation"))
        return {};
    return inAlphabet(node.attribute(u"mathvariant"), row(node.children));
}

} // namespace

QString latexFromMathMl(const XmlNode& formula) {
    return one(formula);
}

} // namespace parlor::app
