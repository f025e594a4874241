#include "app/documents/drawingml/diagrams.h"

#include "app/documents/office/office_file.h"
#include "app/documents/text/markup.h"

#include <QDate>
#include <QHash>
#include <QMap>
#include <QRegularExpression>

namespace parlor::app {
namespace {

/// The text of DrawingML's paragraphs, or else of a value from a sheet.
QString wordsIn(const XmlNode& node) {
    MarkedText text;
    for (const XmlNode* paragraph : node.descendants(u"p")) {
        for (const XmlNode& run : paragraph->children) {
            const int baseline = run.child(u"rPr").attribute(u"baseline").remove(u'%').toInt();
            text.add(run.name == u"br" ? " " : run.child(u"t").text, {baseline > 0   ? Look::Height::Raised
                                                                      : baseline < 0 ? Look::Height::Lowered
                                                                                     : Look::Height::Normal});
        }
        text.add(u" ");
    }
    const QString words = text.take().simplified();
    return words.isEmpty() ? node.descendant(u"v").text : words;
}

/// A sheet keeps dates as days and percentages as fractions.
QString shownAs(const QString& format, const QString& value) {
    static const QRegularExpression literal(R"("[^"]*"|\[[^\]]*\]|\\.)");
    static const QRegularExpression date("yy|d+\\W+m|m+\\W+d", QRegularExpression::CaseInsensitiveOption);
    bool isNumber = false;
    const double number = value.toDouble(&isNumber);
    if (format.isEmpty() || !isNumber)
        return value;
    const QString code = format.left(100).remove(literal);
    if (code.contains(date) && number > 60 && number < 3e6)
        return QDate(1899, 12, 30).addDays(static_cast<qint64>(number)).toString(Qt::ISODate);
    return code.contains(u'%') ? QString::number(100 * number, 'g', 12) + u'%' : QString::number(number, 'g', 15);
}

/// A series' points by their indices. Categories may have several levels, the innermost first.
QMap<int, QString> pointsIn(const XmlNode& data) {
    const QString format = data.descendant(u"formatCode").text;
    QMap<int, QString> points;
    for (const XmlNode* point : data.descendants(u"pt")) {
        QString& text = points[point->attribute(u"idx").toInt()];
        text = (shownAs(format, point->child(u"v").text) + u' ' + text.left(longestSubject)).trimmed();
    }
    return points;
}

} // namespace

QString chartText(const XmlNode& chartSpace) {
    const XmlNode& chart = chartSpace.child(u"chart");
    QString rows;
    QMap<int, QString> heading;
    for (const XmlNode* series : chart.descendants(u"ser")) {
        const QMap<int, QString> values = pointsIn(series->child(series->child(u"val") ? u"val" : u"yVal"));
        if (values.isEmpty())
            continue;
        QMap<int, QString> categories = pointsIn(series->child(series->child(u"cat") ? u"cat" : u"xVal"));
        for (const int place : values.keys())
            if (!categories.contains(place))
                categories[place] = QString::number(place + 1LL);
        if (std::exchange(heading, categories) != categories)
            addLine(rows, tableRow(QStringList{series->child(u"xVal") ? "x" : ""} + categories.values()));
        const auto addRow = [&](const QString& name, const QMap<int, QString>& points) {
            QStringList cells{name};
            for (const int place : categories.keys())
                cells << points.value(place);
            addLine(rows, tableRow(cells));
        };
        addRow(wordsIn(series->child(u"tx")), values);
        if (const XmlNode& sizes = series->child(u"bubbleSize"))
            addRow("size", pointsIn(sizes));
    }
    QStringList titles;
    for (const XmlNode* title : chart.descendants(u"title"))
        titles << wordsIn(*title);
    titles.removeAll("");
    return rows.isEmpty() ? rows : labelled("Chart", titles.join("; ")) + u'\n' + rows;
}

QString smartArtText(const XmlNode& dataModel) {
    QHash<QString, QMultiMap<int, QString>> below;
    for (const XmlNode& link : dataModel.child(u"cxnLst").children)
        if (const QString type = link.attribute(u"type"); type.isEmpty() || type == u"parOf")
            below[link.attribute(u"srcId")].insert(link.attribute(u"srcOrd").toInt(), link.attribute(u"destId"));
    QHash<QString, QString> texts;
    // The points that are still to be written, the next one last, each with its depth.
    QList<std::pair<QString, int>> waiting;
    for (const XmlNode& point : dataModel.child(u"ptLst").children) {
        texts[point.attribute(u"modelId")] = wordsIn(point.child(u"t"));
        waiting.insert(point.attribute(u"type") == u"doc" ? waiting.size() : 0,
                       {point.attribute(u"modelId"), point.attribute(u"type") == u"doc" ? -1 : 0});
    }

    QString outline;
    while (!waiting.isEmpty()) {
        const auto [id, depth] = waiting.takeLast();
        if (const QString text = texts.take(id); !text.isEmpty())
            addLine(outline, QString(2 * std::clamp(depth, 0, 20), u' ') + "- " + text);
        const QStringList children = below.take(id).values();
        for (auto child = children.rbegin(); child != children.rend(); ++child)
            waiting.emplaceBack(*child, depth + 1);
    }
    return outline.isEmpty() ? outline : labelled("Diagram") + u'\n' + outline;
}

} // namespace parlor::app
