#include "app/documents/maths/formulas.h"
#include "app/documents/maths/latex.h"
#include "app/documents/office/office_file.h"
#include "app/documents/text/symbol_fonts.h"

#include <QHash>

// The elements and their defaults are those of ECMA-376, part 1, section 22.1.
namespace parlor::app {
namespace {

using namespace latex;

class OmmlWriter {
public:
    QString all(const XmlNode& node) {
        QString formula;
        for (const XmlNode& child : node.children)
            append(formula, one(child));
        return formula;
    }

private:
    /// An element, with the parts and the properties that it names.
    struct Element {
        OmmlWriter& writer;
        const XmlNode& node;
        const XmlNode& properties;

        QString operator[](QStringView part) const { return writer.all(node.child(part)).trimmed(); }
        QString unless(QStringView hidden, QStringView part) const {
            return properties.isOn(hidden) ? QString() : (*this)[part];
        }
        QString character(QStringView property, const QString& usual) const {
            return properties.child(property) ? properties.value(property) : usual;
        }
    };

    QString one(const XmlNode& node) {
        const QString& name = node.name;
        if (name.endsWith(u"Pr") || name == u"del" || name == u"moveFrom")
            return {};
        const Element element{*this, node, node.child(QString(name + "Pr"))};
        const XmlNode& properties = element.properties;
        if (name == u"r")
            return run(node);
        if (name == u"f")
            return fraction(element);
        if (name == u"sSup" || name == u"sSub" || name == u"sSubSup")
            return scripted(element[u"e"], element[u"sub"], element[u"sup"]);
        if (name == u"sPre")
            return scripted({}, element[u"sub"], element[u"sup"]) + element[u"e"];
        if (name == u"rad")
            return root(element.unless(u"degHide", u"deg"), element[u"e"]);
        if (name == u"nary")
            return scripted(symbols(element.character(u"chr", "∫")), element.unless(u"subHide", u"sub"),
                            element.unless(u"supHide", u"sup")) +
                   u' ' + element[u"e"];
        if (name == u"d")
            return bracketed(element.character(u"begChr", "("),
                             parts(node).join(symbols(element.character(u"sepChr", "|")) + u' ').trimmed(),
                             element.character(u"endChr", ")"));
        if (name == u"m")
            return matrix(node);
        if (name == u"eqArr")
            return equations(node);
        if (name == u"func")
            return function(element);
        if (name == u"limLow" || name == u"limUpp")
            return stacked(element[u"e"], element[u"lim"], name == u"limUpp");
        if (name == u"acc")
            return stacked(element[u"e"], symbols(element.character(u"chr", "\u0302")), true);
        if (name == u"groupChr")
            return stacked(element[u"e"], symbols(element.character(u"chr", "⏟")), properties.value(u"pos") == u"top");
        if (name == u"bar")
            return command(properties.value(u"pos") == u"top" ? "overline" : "underline", element[u"e"]);
        if (name == u"borderBox")
            return box(element);
        if (name == u"phant" && properties.child(u"show") && !properties.isOn(u"show"))
            return {};
        return all(node);
    }

    QString run(const XmlNode& node) const {
        QString text;
        for (const XmlNode& child : node.children)
            if (child.name == u"t")
                text += shownIn(SymbolFont::None, child.text);
            else if (child.name == u"sym")
                text += symbolAt(symbolFontNamed(child.attribute(u"font")),
                                 child.attribute(u"char").toInt(nullptr, 16) & 0xFF);
        // A run has two elements of this name: the formula's properties, and then the text's.
        const XmlNode& properties = node.child(u"rPr");
        if (properties.isOn(u"nor"))
            return words(text);
        const QString style = properties.value(u"sty");
        QString formula = style == u"p" || inName_ ? upright(text) : symbols(text);
        if (inEquations_)
            formula.replace("\\&", "&");
        static const QHash<QString, QString> weights{{"b", "bold"}, {"bi", "bold-italic"}};
        formula = inAlphabet(properties.child(u"scr") ? properties.value(u"scr") : weights.value(style), formula);
        const bool isStruck =
            std::ranges::any_of(node.children, [](const XmlNode& each) { return each.isOn(u"strike"); });
        return isStruck ? command("cancel", formula) : formula;
    }

    static QString fraction(const Element& element) {
        const QString type = element.properties.value(u"type");
        if (type == u"noBar")
            return u'{' + element[u"num"] + " \\atop " + element[u"den"] + u'}';
        return command("frac", element[u"num"], element[u"den"]);
    }

    QString function(const Element& element) {
        const bool outer = std::exchange(inName_, true);
        const QString name = element[u"fName"];
        inName_ = outer;
        // The braces say how far the argument reaches, unless it has brackets of its own.
        const QString argument = element[u"e"];
        return name + (argument.startsWith(u"\\left") ? argument : u'{' + argument + u'}');
    }

    static QString box(const Element& element) {
        for (const char16_t* line : {u"strikeBLTR", u"strikeTLBR"})
            if (element.properties.isOn(line))
                return command("cancel", element[u"e"]);
        return command(element.properties.isOn(u"strikeH") ? "cancel" : "boxed", element[u"e"]);
    }

    QStringList parts(const XmlNode& node) {
        QStringList formulas;
        for (const XmlNode& child : node.children)
            if (child.name == u"e")
                formulas << all(child).trimmed();
        return formulas;
    }

    QString matrix(const XmlNode& node) {
        QList<QStringList> rows;
        for (const XmlNode& row : node.children)
            if (row.name == u"mr")
                rows << parts(row);
        return grid("matrix", rows);
    }

    QString equations(const XmlNode& node) {
        const bool outer = std::exchange(inEquations_, true);
        QList<QStringList> rows;
        for (const QString& line : parts(node))
            rows << QStringList{line};
        inEquations_ = outer;
        return grid("aligned", rows);
    }

    bool inName_ = false;
    bool inEquations_ = false; ///< Where an ampersand aligns the lines.
};

} // namespace

QString latexFromOmml(const XmlNode& formula) {
    return OmmlWriter().all(formula);
}

} // namespace parlor::app
