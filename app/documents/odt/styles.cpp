#include "app/documents/odt/styles.h"

#include "app/documents/office/list_numbers.h"
#include "app/documents/office/office_file.h"

namespace parlor::app {
namespace {

/// Such as "super 58%" or "-33% 58%".
Look::Height heightAt(const QString& position) {
    constexpr double leastPercent = 8;
    QString shift = position.section(u' ', 0, 0);
    const double percent = shift == u"super" ? 33 : shift == u"sub" ? -33 : shift.remove(u'%').toDouble();
    return percent >= leastPercent    ? Look::Height::Raised
           : percent <= -leastPercent ? Look::Height::Lowered
                                      : Look::Height::Normal;
}

/// Empty if it is unknown, and absent for none.
std::optional<QString> groundOf(const XmlNode& properties) {
    const QString fill = properties.attribute(u"fill");
    const QString colour = properties.attribute(fill == u"solid" ? u"fill-color" : u"background-color").toLower();
    if (!properties.child(u"background-image").attributes.isEmpty() ||
        (!fill.isEmpty() && fill != u"none" && fill != u"solid"))
        return QString();
    return colour.startsWith(u'#') ? std::optional(colour) : std::nullopt;
}

} // namespace

void OdtNumbering::read(XmlPart& xml) {
    levels_.clear();
    xml.children([&](const QString& name) {
        Level& level = levels_[xml.number(u"level", 1, mostLevels)];
        level = {xml.attribute(u"num-format"),
                 xml.attribute(u"num-prefix").left(100),
                 xml.attribute(u"num-suffix").left(100),
                 {},
                 xml.number(u"start-value", 1, mostStart),
                 xml.number(u"display-levels", 1, mostLevels)};
        if (name.endsWith(u"-bullet") || name.endsWith(u"-image")) {
            const XmlNode node = xml.tree();
            const XmlNode& font = node.child(u"text-properties");
            level.bullet = listBullet(node.attribute(u"bullet-char"),
                                      symbolFontNamed(font.attribute(u"font-name") + font.attribute(u"font-family")));
        }
    });
}

QString OdtNumbering::next(QList<int>& counts, int level, int start) const {
    const bool isFirst = counts.size() < level;
    while (counts.size() < level)
        counts << levels_.value(static_cast<int>(counts.size()) + 1).start;
    counts.resize(level);
    counts.last() = start >= 0 ? start : counts.last() + (isFirst ? 0 : 1);
    const Level own = levels_.value(level);
    if (!own.bullet.isEmpty())
        return own.bullet + u' ';
    QStringList numbers;
    for (int each = std::max(level - own.shownLevels + 1, 1); each <= level && !own.format.isEmpty(); ++each)
        if (const QString format = levels_.value(each).format; !format.isEmpty())
            numbers << listNumber(counts[each - 1], format);
    const QString marker = (own.prefix + numbers.join(u'.') + own.suffix).trimmed();
    return marker.isEmpty() ? marker : marker + u' ';
}

void OdtStyles::read(XmlPart& xml) {
    xml.children([&](const QString& name) {
        if (name == u"list-style") {
            lists_[xml.attribute(u"name")].read(xml);
        } else if (name == u"outline-style") {
            outline_.read(xml);
        } else if (name == u"style" || name == u"page-layout") {
            const XmlNode style = xml.tree();
            QHash<QString, QString> own;
            for (const XmlNode& each : style.children)
                if (const std::optional<QString> ground = groundOf(each); ground && each.name != u"text-properties")
                    own["ground"] = *ground;
            const bool isPage = name == u"page-layout" || style.attribute(u"family") == u"drawing-page";
            const XmlNode& graphic = style.child(u"graphic-properties");
            if ((isPage && own.value("ground", "#ffffff") != u"#ffffff") ||
                (graphic.attribute(u"run-through") == u"background" && style.attribute(u"name") != u"Watermark"))
                hasPlainPaper_ = false;
            for (const char16_t* each :
                 {u"parent-style-name", u"master-page-name", u"list-style-name", u"data-style-name"})
                if (const QString value = style.attribute(each); !value.isNull())
                    own[QString::fromUtf16(each)] = value;
            for (const char16_t* each :
                 {u"text-position", u"text-line-through-style", u"text-line-through-type", u"background-color",
                  u"display", u"font-name", u"font-family", u"color", u"use-window-font-color"})
                if (const QString value = style.child(u"text-properties").attribute(each); !value.isNull())
                    own[QString::fromUtf16(each).replace("font-family", "font-name")] = value;
            const XmlNode& slide = style.child(u"drawing-page-properties");
            if (style.child(u"table-properties").attribute(u"display") == u"false" ||
                slide.attribute(u"visibility") == u"hidden")
                own["hidden"] = "true";
            for (const char16_t* each : {u"display-footer", u"display-header", u"display-date-time"})
                if (const QString value = slide.attribute(each); !value.isNull())
                    own[QString::fromUtf16(each)] = value;
            styles_[style.attribute(u"family") + u' ' + style.attribute(u"name")] = own;
        } else if (name.endsWith(u"-style") && !xml.attribute(u"name").isEmpty()) {
            const QString id = xml.attribute(u"name");
            dataStyles_[id] = xml.tree(dataStyleNodes_);
        }
    });
}

QHash<QString, QString> OdtStyles::properties(const QString& family, QString style) const {
    constexpr int mostAncestors = 20;
    QHash<QString, QString> all;
    for (int i = 0; i < mostAncestors && !style.isEmpty(); ++i) {
        QHash<QString, QString> inherited = styles_.value(family + u' ' + style);
        style = inherited.value("parent-style-name");
        inherited.insert(all);
        all = inherited;
    }
    return all;
}

OdtFormat OdtStyles::format(const QString& family, const QString& style, OdtFormat outer) const {
    const QHash<QString, QString> own = properties(family, style);
    if (own.contains("text-position"))
        outer.look.height = heightAt(own["text-position"]);
    if (own.contains("text-line-through-style"))
        outer.look.struck = own["text-line-through-style"] != u"none" && own["text-line-through-type"] != u"none";
    if (own.contains("background-color"))
        outer.look.highlighted =
            own["background-color"] != u"transparent" && own["background-color"].toLower() != u"#ffffff";
    if (own.contains("color") || own["use-window-font-color"] == u"true")
        outer.colour = own["use-window-font-color"] == u"true" ? QString() : own["color"].toLower();
    outer.ground = own["background-color"].startsWith(u'#') ? own["background-color"].toLower()
                                                            : own.value("ground", outer.ground);
    if (own.contains("display"))
        outer.hidden = own["display"] == u"none";
    if (own.contains("font-name")) {
        // A font that is declared twice gets a digit after its name.
        QString font = own["font-name"];
        outer.font =
            symbolFontNamed(font.remove(u'\'').replace("Symbol1", "Symbol").replace("Wingdings1", "Wingdings"));
    }
    return outer;
}

QString OdtStyles::ground(const QString& family, const QString& style, const QString& outer) const {
    return properties(family, style).value("ground", outer);
}

QString OdtStyles::masterPage(const QString& family, const QString& style) const {
    return properties(family, style).value("master-page-name");
}

bool OdtStyles::hides(const QString& family, const QString& style) const {
    return properties(family, style).contains("hidden");
}

bool OdtStyles::showsOnSlide(const QString& style, const QString& part) const {
    return properties("drawing-page", style).value("display-" + part) != u"false";
}

QString OdtStyles::dataStyleOf(const QString& cellStyle) const {
    return properties("table-cell", cellStyle).value("data-style-name");
}

QString OdtStyles::listStyle(const QString& paragraphStyle) const {
    return properties("paragraph", paragraphStyle).value("list-style-name");
}

} // namespace parlor::app
