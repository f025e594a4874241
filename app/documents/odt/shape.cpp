#include "app/documents/odt/shape.h"

#include "app/documents/maths/formulas.h"
#include "app/documents/maths/latex.h"
#include "app/documents/office/office_file.h"
#include "app/documents/omissions.h"
#include "app/documents/text/markup.h"

#include <QDir>

namespace parlor::app {
namespace {

QString wordsIn(const XmlNode& node) {
    QStringList words;
    for (const XmlNode* paragraph : node.descendants(u"p")) {
        words << paragraph->text;
        for (const XmlNode& span : paragraph->children)
            words << span.text;
    }
    return words.join(u' ').simplified();
}

/// A chart's titles, and the table that it is drawn from.
QString chartText(const XmlNode& chart) {
    // Its columns are the series, which are written as rows.
    const QList<const XmlNode*> points = chart.descendants(u"table-row");
    std::size_t columns = 0;
    for (const XmlNode* point : points)
        columns = std::max(columns, point->children.size());
    QString rows;
    for (std::size_t column = 0; column < columns; ++column) {
        QStringList cells;
        for (const XmlNode* point : points)
            cells << (point->child(column).attribute(u"value") == u"NaN" ? QString() : wordsIn(point->child(column)));
        addLine(rows, tableRow(cells));
    }
    QStringList titles;
    for (const char16_t* kind : {u"title", u"subtitle"})
        for (const XmlNode* title : chart.descendants(kind))
            titles << wordsIn(*title);
    return rows.isEmpty() ? rows : labelled("Chart", titles.join("; ")) + u'\n' + rows;
}

/// Reads an embedded object, which is either a folder of the archive or stands inline.
OdtShape readObject(XmlPart& xml, const OfficeFile& file) {
    const QString folder = xml.attribute(u"href");
    const XmlNode object =
        folder.isEmpty() ? xml.tree() : XmlPart(file, QDir::cleanPath(folder + "/content.xml")).tree();
    if (const XmlNode& formula = object.name == u"math" ? object : object.child(u"math"))
        return {latex::delimited(latexFromMathMl(formula), false), {}};
    return {{}, chartText(object.descendant(u"body").child(u"chart"))};
}

} // namespace

bool isOdtShape(const QString& name) {
    static const QStringList names{"frame",   "custom-shape",    "g",    "rect",   "line",    "polyline",
                                   "polygon", "regular-polygon", "path", "circle", "ellipse", "connector",
                                   "caption", "measure",         "scene"};
    return names.contains(name);
}

OdtShape readShape(XmlPart& xml, const OfficeFile& file, Omissions& omissions,
                   const std::function<QString(const QString&)>& readBlock) {
    static const QStringList objects{"object", "object-ole", "plugin", "applet", "floating-frame"};
    const bool isDrawn = xml.name() != u"frame" && xml.name() != u"g";
    OdtShape shape;
    QString description;
    bool hasPicture = false;
    bool hasObject = false;
    bool hasTable = false;
    xml.children([&](const QString& name) {
        if (name == u"title" || name == u"desc") {
            if (const QString text = xml.text().simplified(); !text.isEmpty())
                description = text;
        } else if (objects.contains(name)) {
            hasObject = true;
            shape = readObject(xml, file);
        } else {
            hasPicture |= name == u"image";
            hasTable |= name == u"table";
            addLine(shape.lines, readBlock(name));
        }
    });
    // An object's or a table's picture is only its preview.
    if (hasObject && shape.mark.isEmpty() && shape.lines.isEmpty()) {
        omissions.add(Omission::Object);
        shape.mark = labelled("Embedded object", description);
    } else if (hasPicture && !hasObject && !hasTable) {
        omissions.add(Omission::Picture);
        shape.mark = labelled("Picture", description);
    } else if (!hasObject) {
        omissions.add(Omission::Drawing, isDrawn && shape.lines.isEmpty() ? 1 : 0);
        shape.mark = description.isEmpty() ? description : labelled("Drawing", description);
    }
    return shape;
}

} // namespace parlor::app
