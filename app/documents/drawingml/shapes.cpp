#include "app/documents/drawingml/shapes.h"

#include "app/documents/drawingml/diagrams.h"
#include "app/documents/office/office_file.h"
#include "app/documents/office/relationships.h"
#include "app/documents/office/table.h"
#include "app/documents/omissions.h"
#include "app/documents/text/markup.h"

namespace parlor::app {

QString ShapeReader::allIn(const XmlNode& group) const {
    QString lines;
    for (const XmlNode& shape : group.children)
        addLine(lines, one(shape));
    return lines;
}

QString ShapeReader::one(const XmlNode& shape) const {
    file.checkStop();
    const XmlNode& about = shape.child(0);
    const XmlNode& identity = about.child(u"cNvPr");
    if (isTrue(identity.attribute(u"hidden"))) {
        omissions.add(Omission::HiddenText, shape.descendant(u"t") ? 1 : 0);
        return {};
    }
    // The other choices are copies for older readers.
    if (shape.name == u"AlternateContent")
        return allIn(shape.child(0));
    if (shape.name == u"grpSp" || shape.name.endsWith(u"Anchor"))
        return allIn(shape);

    QString description = identity.attribute(u"descr").simplified();
    if (description.isEmpty())
        description = identity.attribute(u"title").simplified();
    const XmlNode& onSlide = about.child(u"nvPr");
    if (shape.name == u"pic")
        return leftOut(onSlide.child(u"videoFile") || onSlide.child(u"audioFile"), description);
    if (shape.name == u"graphicFrame")
        return frame(shape.child(u"graphic").child(u"graphicData"), description);
    if (shape.name != u"sp" && shape.name != u"cxnSp" && shape.name != u"contentPart")
        return {};
    if (const XmlNode& place = onSlide.child(u"ph"); place && readPlaceholder)
        return readPlaceholder(shape, place);

    QString text = bodyText(shape.child(u"txBody"), related);
    if (!text.isEmpty() || isTrue(about.child(u"cNvSpPr").attribute(u"txBox")))
        return text;
    if (shape.child(u"spPr").child(u"blipFill"))
        return leftOut(false, description);
    omissions.add(Omission::Drawing);
    return description.isEmpty() ? description : labelled("Drawing", description);
}

QString ShapeReader::frame(const XmlNode& data, const QString& description) const {
    const XmlNode& content = data.child(0);
    const auto partAt = [&](QStringView id) { return XmlPart(file, related.withId(content.attribute(id))).tree(); };
    if (content.name == u"tbl")
        return table(content);
    const bool isChart = content.name == u"chart";
    if (!isChart && content.name != u"relIds")
        return leftOut(true, description);
    QString text = isChart ? chartText(partAt(u"id")) : smartArtText(partAt(u"dm"));
    if (text.isEmpty())
        omissions.add(isChart ? Omission::Chart : Omission::Drawing);
    return text;
}

QString ShapeReader::table(const XmlNode& rows) const {
    Table written;
    QString lines;
    for (const XmlNode* row : rows.descendants(u"tr")) {
        for (const XmlNode* cell : row->descendants(u"tc")) {
            if (isTrue(cell->attribute(u"vMerge")))
                written.mergeUp();
            else if (isTrue(cell->attribute(u"hMerge")))
                written.mergeLeft();
            else
                written.addCell(bodyText(cell->child(u"txBody"), related));
        }
        addLine(lines, written.finishRow());
    }
    return lines;
}

QString ShapeReader::leftOut(bool isObject, const QString& description) const {
    omissions.add(isObject ? Omission::Object : Omission::Picture);
    return labelled(isObject ? "Embedded object" : "Picture", description);
}

} // namespace parlor::app
