#include "app/documents/sheets/xlsx_cells.h"

#include "app/documents/office/office_file.h"
#include "app/documents/office/relationships.h"
#include "app/documents/omissions.h"
#include "app/documents/refusal.h"
#include "app/documents/sheets/workbook.h"

#include <QRegularExpression>

namespace parlor::app {
namespace {

/// Excel spells some characters as _x000D_. Control characters show nothing.
QString unescaped(const QString& text) {
    static const QRegularExpression escape("_x([0-9A-Fa-f]{4})_");
    if (!text.contains(u"_x"))
        return text;
    QString plain;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : escape.globalMatch(text)) {
        plain += QStringView(text).sliced(done, match.capturedStart() - done);
        if (const QChar character(match.capturedView(1).toUShort(nullptr, 16));
            character >= u' ' || character == u'\n' || character == u'\t')
            plain += character;
        done = match.capturedEnd();
    }
    plain += QStringView(text).sliced(done);
    // Half of a surrogate pair becomes U+FFFD.
    return QString::fromStdU32String(plain.toStdU32String());
}

} // namespace

QString xlsxText(const XmlNode& item) {
    MarkedText text;
    for (const XmlNode& each : item.children) {
        if (each.name == u"t") {
            text.add(unescaped(each.text));
        } else if (each.name == u"r") {
            const XlsxFont font = XlsxFont::of(each.child(u"rPr"));
            text.add(shownIn(font.symbols, unescaped(each.child(u"t").text)), font.look);
        }
    }
    return text.take().trimmed();
}

XlsxCells::XlsxCells(const OfficeFile& file, const Relationships& related, const XmlNode& workbook,
                     Omissions& omissions)
    : omissions_(omissions), styles_(XmlPart(file, related.ofType("styles"))),
      countsFrom1904_(isTrue(workbook.child(u"workbookPr").attribute(u"date1904"))),
      awaitsCalculation_(isTrue(workbook.child(u"calcPr").attribute(u"fullCalcOnLoad"))) {
    XmlPart xml(file, related.ofType("sharedStrings"));
    xml.children([&](const QString&) {
        if (strings_.size() == Workbook::mostCells)
            Workbook::refuseForItsCells();
        const XmlNode item = xml.tree();
        strings_ << Text{xlsxText(item), static_cast<bool>(item.child(u"r"))};
    });
}

QString XlsxCells::shown(XmlPart& xml) {
    const QString type = xml.attribute(u"t");
    const int style = xml.attribute(u"s").toInt();
    std::optional<QString> formula;
    std::optional<QString> value;
    Text inlineText;
    // Excel keeps a picture in a cell apart, and puts an error in its place.
    const bool hasRichValue = !xml.attribute(u"vm").isEmpty();
    xml.children([&](const QString& name) {
        if (name == u"v") {
            value = xml.text();
        } else if (name == u"f") {
            formula = xml.text();
        } else if (name == u"is") {
            const XmlNode item = xml.tree();
            inlineText = {xlsxText(item), static_cast<bool>(item.child(u"r"))};
        }
    });
    if (hasRichValue && value == u"#VALUE!") {
        omissions_.add(Omission::Object);
        return labelled("Embedded object");
    }
    if (!inlineText.text.isEmpty())
        return shownText(inlineText, style);
    // Programs that cannot calculate save no result, or else 0 and a request to calculate on opening.
    if (formula && (!value || (value->isEmpty() && type != u"str") || (awaitsCalculation_ && *value == u"0"))) {
        omissions_.add(Omission::Result);
        return uncalculated(*formula);
    }
    return value && !value->isEmpty() ? shownValue(*value, type, style) : QString();
}

QString XlsxCells::shownText(const Text& text, int style) {
    return styles_.format(style).shown(text.hasRuns ? text.text : styles_.font(style).shown(text.text));
}

QString XlsxCells::shownValue(const QString& value, const QString& type, int style) {
    if (type == u"s") {
        if (value.toLongLong() < 0 || value.toLongLong() >= strings_.size())
            refuseAsDamaged();
        return shownText(strings_[value.toLongLong()], style);
    }
    if (type == u"b")
        return isTrue(value) ? "TRUE" : "FALSE";
    bool isNumber = false;
    double number = value.toDouble(&isNumber);
    // Excel takes 1900 for a leap year, so its earlier days are one off.
    QDate epoch = countsFrom1904_ ? QDate(1904, 1, 1) : usualEpoch().addDays(number >= 1 && number < 60 ? 1 : 0);
    if (const std::optional<double> days = type == u"d" ? daysInIso(value) : std::nullopt) {
        number = *days;
        epoch = usualEpoch();
    } else if (!isNumber || type == u"str" || type == u"inlineStr") {
        return type == u"e" ? value : shownText({unescaped(value)}, style);
    }
    return styles_.font(style).shown(styles_.format(style).shown(number, epoch));
}

} // namespace parlor::app
