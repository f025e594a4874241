#include "app/documents/docx/numbering.h"

#include "app/documents/office/list_numbers.h"
#include "app/documents/office/office_file.h"

namespace parlor::app {
namespace {

constexpr int mostStart = 1'000'000;

} // namespace

DocxNumbering::DocxNumbering(XmlPart&& xml) {
    xml.children([&](const QString& name) {
        if (name == u"num") {
            readList(xml);
        } else if (name == u"abstractNum") {
            const QString id = xml.attribute(u"abstractNumId");
            xml.children([&](const QString& child) {
                if (child == u"lvl")
                    readLevel(xml.tree(), definitions_[id]);
                else if (child == u"styleLink")
                    styleDefinitions_[xml.attribute(u"val")] = id;
                else if (child == u"numStyleLink")
                    borrowedStyles_[id] = xml.attribute(u"val");
            });
        }
    });
}

void DocxNumbering::readLevel(const XmlNode& node, Levels& levels) {
    Level& level = levels[std::clamp(node.attribute(u"ilvl").toInt(), 0, lastLevel)];
    if (node.child(u"start"))
        level.start = std::clamp(node.value(u"start").toInt(), 0, mostStart);
    // A newer format stands in an element of alternatives, before the one for older readers.
    if (const XmlNode& format = node.descendant(u"numFmt"))
        level.format = format.attribute(format.attribute(u"val") == u"custom" ? u"format" : u"val");
    if (node.child(u"lvlText"))
        level.pattern = node.value(u"lvlText").left(100);
    if (node.child(u"lvlRestart"))
        level.restartsAfter = node.value(u"lvlRestart").toInt();
    level.bullet = listBullet(level.pattern, symbolFontNamed(node.descendant(u"rFonts").attribute(u"ascii")));
    level.style = node.value(u"pStyle");
    level.inDigits = node.isOn(u"isLgl");
}

void DocxNumbering::readList(XmlPart& xml) {
    List& list = lists_[xml.attribute(u"numId")];
    xml.children([&](const QString& name) {
        if (name == u"abstractNumId") {
            list.definition = xml.attribute(u"val");
            if (borrowedStyles_.contains(list.definition))
                list.definition = styleDefinitions_.value(borrowedStyles_[list.definition]);
            list.levels = definitions_.value(list.definition);
        } else if (name == u"lvlOverride") {
            const int level = xml.number(u"ilvl", 0, lastLevel);
            xml.children([&](const QString& child) {
                if (child == u"lvl") {
                    readLevel(xml.tree(), list.levels);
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
    for (int deeper = level + 1; deeper <= lastLevel; ++deeper)
        if (level < levels[deeper].restartsAfter)
            counts[deeper].reset();

    const Level& own = levels[level];
    QString marker =
        own.format == u"bullet" || (own.format.isEmpty() && own.pattern.isEmpty()) ? own.bullet : own.pattern;
    for (int each = 0; each <= level; ++each) {
        const QString format = own.inDigits ? QString() : levels[each].format;
        marker.replace(u'%' + QString::number(each + 1),
                       format == u"none" ? QString() : listNumber(counts[each].value_or(levels[each].start), format));
    }
    return marker.isEmpty() ? QString() : QString(2 * level, u' ') + marker + u' ';
}

int DocxNumbering::levelOf(const QString& list, const QString& style) const {
    const auto found = lists_.find(list);
    for (int level = 0; level <= lastLevel && found != lists_.end() && !style.isEmpty(); ++level)
        if (found->levels[level].style == style)
            return level;
    return 0;
}

} // namespace parlor::app
