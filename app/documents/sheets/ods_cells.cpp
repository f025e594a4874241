#include "app/documents/sheets/ods_cells.h"

#include "app/documents/sheets/ods_formats.h"

#include <cmath>

namespace parlor::app {
namespace {

/// For a cell that neither a style nor its writer shows.
QString plainCode(const QString& type, double value) {
    if (type == u"date")
        return value == std::floor(value) ? "yyyy-mm-dd" : "yyyy-mm-dd hh:mm:ss";
    return type == u"time" ? "[hh]:mm:ss" : type == u"percentage" ? "0.##########%" : "General";
}

} // namespace

OdsCell::OdsCell(const XmlPart& xml) : type(xml.attribute(u"value-type")), formula(xml.attribute(u"formula")) {
    bool isNumber = false;
    if (type == u"date" || type == u"time")
        value = daysInIso(xml.attribute(QString(type + "-value")));
    else if (type == u"boolean")
        value = isTrue(xml.attribute(u"boolean-value")) ? 1 : 0;
    else if (const double number = xml.attribute(u"value").toDouble(&isNumber); isNumber && type != u"string")
        value = number;
}

const OdsCellStyles::Style& OdsCellStyles::named(const QString& style) {
    if (!known_.contains(style)) {
        const QString dataStyle = styles_.dataStyleOf(style);
        known_[style] = {styles_.format("table-cell", style, {}), styles_.dataStyles().contains(dataStyle),
                         formatCodeOf(dataStyle, styles_.dataStyles())};
    }
    return known_[style];
}

QString OdsCellStyles::shown(const OdsCell& cell, const QString& style) {
    if (!cell.value)
        return cell.paragraphs;
    const Style& own = named(style);
    const bool isGeneral = own.code ? own.code->endsWith(u"General") && !own.code->contains(u';') : !own.hasDataStyle;
    // LibreOffice may save a comparison's result as a plain number, beside the word that it shows.
    const bool showsWord = isGeneral && !cell.formula.isEmpty() && !cell.paragraphs.isEmpty() &&
                           (*cell.value == 0 || *cell.value == 1) &&
                           std::ranges::none_of(cell.paragraphs, [](QChar each) { return each.isDigit(); });
    QString text;
    if (cell.type == u"boolean" || showsWord)
        text = *cell.value != 0 ? "TRUE" : "FALSE";
    else if (own.code && (!isGeneral || cell.type == u"float"))
        text = formats_.withCode(*own.code).shown(*cell.value);
    else if (cell.paragraphs.isEmpty() || (isGeneral && cell.type != u"currency"))
        text = formats_.withCode(plainCode(cell.type, *cell.value)).shown(*cell.value);
    else
        return cell.paragraphs;
    return marked(text, own.format.look);
}

} // namespace parlor::app
