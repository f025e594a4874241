#include "app/content/attachments/docx_numbering.h"

#include "app/content/attachments/office_file.h"

namespace parlor::app {
namespace {

constexpr int mostStart = 1'000'000;

QString styleOf(const QString& format) {
    static const QHash<QString, QString> styles{
        {"lowerLetter", "a"}, {"upperLetter", "A"}, {"lowerRoman", "i"}, {"upperRoman", "I"}};
    return styles.value(format);
}

} // namespace

DocxNumbering::DocxNumbering(XmlPart&& xml) {
    xml.children([&](const QString& name) {
        if (name == u"num") {
            readList(xml);
        } else if (name == u"abstractNum") {
            Levels& levels = definitions_[xml.attribute(u"abstractNumId")];
            xml.children([&](const QString& child) {
                if (child == u"lvl")
                    readLevel(xml, levels);
            });
        }
    });
}

void DocxNumbering::readLevel(XmlPart& xml, Levels& levels) {
    Level& level = levels[xml.number(u"ilvl", 0, lastLevel)];
    xml.children([&](const QString& name) {
        if (name == u"start")
            level.start = xml.number(u"val", 1, mostStart);
        else if (name == u"numFmt")
            level.format = xml.attribute(u"val");
        else if (name == u"lvlText")
            level.pattern = xml.attribute(u"val").left(100);
    });
}

void DocxNumbering::readList(XmlPart& xml) {
    List& list = lists_[xml.attribute(u"numId")];
    xml.children([&](const QString& name) {
        if (name == u"abstractNumId") {
            list.definition = xml.attribute(u"val");
            list.levels = definitions_.value(list.definition);
        } else if (name == u"lvlOverride") {
            const int level = xml.number(u"ilvl", 0, lastLevel);
            xml.children([&](const QString& child) {
                if (child == u"lvl") {
                    readLevel(xml, list.levels);
                } else if (child == u"startOverride") {
                    list.levels[level].start = xml.number(u"val", 1, mostStart);
                    list.restarts << level;
                }
            });
        }
    });
}

QString DocxNumbering::next(const QString& list, int level) {
    const auto found = lists_.find(list);
    if (found == lists_.end())
        return {};
    const Levels& levels = found->levels;
    auto& counts = counts_[found->definition];
    if (found->restarts.removeAll(level) > 0)
        counts[level].reset();
    counts[level] = counts[level].value_or(levels[level].start - 1) + 1;
    std::fill(counts.begin() + level + 1, counts.end(), std::nullopt);

    // A bullet's own character is usually from a symbol font.
    QString marker = levels[level].format == u"bullet" || levels[level].format.isEmpty() ? "-" : levels[level].pattern;
    for (int each = 0; each <= level; ++each)
        marker.replace(u'%' + QString::number(each + 1),
                       levels[each].format == u"none"
                           ? QString()
                           : listNumber(counts[each].value_or(levels[each].start), styleOf(levels[each].format)));
    return marker.isEmpty() ? QString() : QString(2 * level, u' ') + marker + u' ';
}

} // namespace parlor::app
