#include "app/documents/docx/graphic.h"

#include "app/documents/drawingml/diagrams.h"
#include "app/documents/office/office_file.h"
#include "app/documents/office/relationships.h"
#include "app/documents/omissions.h"
#include "app/documents/text/markup.h"

namespace parlor::app {
namespace {

/// The names of shapes in DrawingML, and then in VML.
bool isShape(const QString& name) {
    static const QStringList names{"wsp",       "sp",   "cxnSp", "contentPart", "shape", "rect",
                                   "roundrect", "oval", "line",  "polyline",    "arc",   "curve"};
    return names.contains(name);
}

struct GraphicReader {
    XmlPart& xml;
    const OfficeFile& file;
    const Relationships& related;
    Omissions& omissions;
    const std::function<QString()>& readBox;

    QString description = {};
    QString lines = {};
    QString program = {};
    int pictures = 0;
    bool hasBareShape = false;

    void read() {
        xml.children([&](const QString& name) {
            if (name == u"docPr" || isShape(name))
                describe();
            if (name == u"txbxContent") {
                addLine(lines, readBox());
            } else if (name == u"textpath") {
                addLine(lines, xml.attribute(u"string"));
            } else if (name == u"blip" || name == u"imagedata") {
                ++pictures;
            } else if (name == u"OLEObject" || name == u"objectEmbed" || name == u"objectLink") {
                program = xml.attribute(u"ProgID") + xml.attribute(u"progId");
            } else if (name == u"chart") {
                addDiagram(chartText(partAt(u"id")), Omission::Chart);
            } else if (name == u"relIds") {
                addDiagram(smartArtText(partAt(u"dm")), Omission::Drawing);
            } else if (name != u"Fallback" && name != u"shapetype") {
                const bool isDrawn = isShape(name) && xml.attribute(u"hr") != u"t";
                const qsizetype before = lines.size() + pictures;
                read();
                hasBareShape |= isDrawn && lines.size() + pictures == before;
            }
        });
    }

    void describe() {
        for (const char16_t* source : {u"descr", u"alt", u"title"})
            if (description.isEmpty())
                description = xml.attribute(source).simplified();
    }

    XmlNode partAt(QStringView attribute) const {
        return XmlPart(file, related.withId(xml.attribute(attribute))).tree();
    }

    void addDiagram(const QString& text, Omission otherwise) {
        addLine(lines, text);
        if (text.isEmpty())
            omissions.add(otherwise);
    }
};

} // namespace

DocxGraphic readGraphic(XmlPart& xml, const OfficeFile& file, const Relationships& related, Omissions& omissions,
                        const std::function<QString()>& readBox) {
    const bool isObject = xml.name() == u"object";
    GraphicReader reader{xml, file, related, omissions, readBox};
    reader.read();
    // An object's picture is only its preview.
    if (isObject || !reader.program.isEmpty()) {
        omissions.add(reader.program.contains(u"Equation") || reader.program.contains(u"Math") ? Omission::Formula
                                                                                               : Omission::Object);
        return {labelled("Embedded object", reader.description), reader.lines};
    }
    omissions.add(Omission::Picture, reader.pictures);
    omissions.add(Omission::Drawing, reader.hasBareShape ? 1 : 0);
    if (reader.pictures > 0)
        return {labelled("Picture", reader.description), reader.lines};
    return {reader.description.isEmpty() ? QString() : labelled("Drawing", reader.description), reader.lines};
}

} // namespace parlor::app
