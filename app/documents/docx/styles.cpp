#include "app/documents/docx/styles.h"

#include "app/documents/docx/numbering.h"
#include "app/documents/office/office_file.h"

namespace parlor::app {
namespace {

/// A smaller shift only lines text up with its neighbours.
Look::Height heightAt(QString position, double leastPoints) {
    const double points = position.endsWith(u"pt") ? position.remove("pt").toDouble() : position.toDouble() / 2;
    return points >= leastPoints    ? Look::Height::Raised
           : points <= -leastPoints ? Look::Height::Lowered
                                    : Look::Height::Normal;
}

} // namespace

std::optional<QString> groundOf(const XmlNode& properties) {
    const QString pattern = properties.value(u"shd");
    const QString fill = properties.child(u"shd").attribute(u"fill").toLower();
    if (pattern != u"clear" && pattern != u"nil" && !pattern.isEmpty())
        return QString();
    return pattern == u"nil" || fill.isEmpty() || fill == u"auto" ? std::nullopt : std::optional(fill);
}

void DocxFormat::readParagraph(const XmlNode& properties) {
    constexpr int bodyText = 9;
    if (properties.child(u"outlineLvl"))
        heading = (std::clamp(properties.value(u"outlineLvl").toInt(), 0, bodyText) + 1) % (bodyText + 1);
    ground = groundOf(properties);
    const XmlNode& numbering = properties.child(u"numPr");
    if (numbering.child(u"numId"))
        list = numbering.value(u"numId");
    if (numbering.child(u"ilvl"))
        level = std::clamp(numbering.value(u"ilvl").toInt(), 0, DocxNumbering::lastLevel);
}

void DocxFormat::readRun(const XmlNode& properties) {
    for (const XmlNode& property : properties.children) {
        const QString& name = property.name;
        if (name == u"vertAlign") {
            const QString value = property.attribute(u"val");
            script = value == u"superscript" ? Look::Height::Raised
                     : value == u"subscript" ? Look::Height::Lowered
                                             : Look::Height::Normal;
        } else if (name == u"position") {
            shift = heightAt(property.attribute(u"val"), 2);
            slightShift = heightAt(property.attribute(u"val"), 1);
        } else if (name == u"sz") {
            size = property.attribute(u"val").toInt();
        } else if (name == u"color") {
            colour = property.attribute(u"val").toLower();
        } else if (name == u"shd") {
            runGround = groundOf(properties);
        } else if (name == u"strike") {
            struck = properties.isOn(name);
        } else if (name == u"dstrike") {
            doublyStruck = properties.isOn(name);
        } else if (name == u"highlight") {
            highlighted = properties.isOn(name);
            highlight = property.attribute(u"val");
        } else if (name == u"vanish") {
            hidden = properties.isOn(name);
        } else if (name == u"rFonts" && !(property.attribute(u"ascii") + property.attribute(u"asciiTheme")).isEmpty()) {
            font = symbolFontNamed(property.attribute(u"ascii"));
        }
    }
}

void DocxFormat::inherit(const DocxFormat& from) {
    const auto take = [&](auto... fields) { ((this->*fields = this->*fields ? this->*fields : from.*fields), ...); };
    take(&DocxFormat::list, &DocxFormat::level, &DocxFormat::heading, &DocxFormat::script, &DocxFormat::shift,
         &DocxFormat::struck, &DocxFormat::doublyStruck, &DocxFormat::highlighted, &DocxFormat::hidden,
         &DocxFormat::font, &DocxFormat::slightShift, &DocxFormat::size, &DocxFormat::colour, &DocxFormat::highlight,
         &DocxFormat::runGround, &DocxFormat::ground);
}

Look DocxFormat::look() const {
    const Look::Height height = script.value_or(Look::Height::Normal);
    return {.height = height != Look::Height::Normal ? height : shift.value_or(height),
            .struck = struck.value_or(false) || doublyStruck.value_or(false),
            .highlighted = highlighted.value_or(false)};
}

bool DocxFormat::blendsInto(const QString& outer) const {
    // The automatic colour turns white on dark shading, but not on a highlight.
    const QString ink = colour.value_or("auto");
    if (highlighted.value_or(false))
        return highlight == u"black" ? ink == u"auto" || ink == u"000000" : highlight == u"white" && ink == u"ffffff";
    return !ink.isEmpty() && ink == runGround.value_or(ground.value_or(outer));
}

DocxStyles::DocxStyles(XmlPart&& xml) {
    // Here a format's style is the one that it is based on, which may come later in the file.
    QHash<QString, DocxFormat> own;
    xml.children([&](const QString& name) {
        if (name == u"docDefaults")
            usualSize_ = xml.tree().descendant(u"sz").attribute(u"val").toInt();
        if (name != u"style")
            return;
        const XmlNode style = xml.tree();
        const QString id = style.attribute(u"styleId");
        if (style.attribute(u"type") == u"table") {
            if (style.descendant(u"shd") || shadesCells(style.value(u"basedOn")))
                shadingTables_ << id;
            return;
        }
        DocxFormat& format = own[id];
        format.style = style.value(u"basedOn");
        format.readParagraph(style.child(u"pPr"));
        format.readRun(style.child(u"rPr"));
        if (style.attribute(u"type") == u"paragraph" &&
            QStringList{"1", "true", "on"}.contains(style.attribute(u"default")))
            usualStyle_ = id;
    });
    constexpr int mostAncestors = 20;
    for (auto each = own.cbegin(); each != own.cend(); ++each) {
        DocxFormat& format = styles_[each.key()] = *each;
        QString parent = format.style;
        for (int i = 0; i < mostAncestors && !parent.isEmpty(); ++i) {
            format.inherit(own.value(parent));
            parent = own.value(parent).style;
        }
    }
}

DocxFormat DocxStyles::ofParagraph(const XmlNode& properties) const {
    DocxFormat format;
    format.style = properties.child(u"pStyle") ? properties.value(u"pStyle") : usualStyle_;
    format.readParagraph(properties);
    format.inherit(styles_.value(format.style));
    return format;
}

DocxFormat DocxStyles::ofRun(const XmlNode& properties, const DocxFormat& paragraph) const {
    DocxFormat style = styles_.value(properties.value(u"rStyle"));
    // These toggle: a character style that sets one undoes the paragraph style's.
    for (const auto toggle : {&DocxFormat::struck, &DocxFormat::hidden})
        style.*toggle = (style.*toggle).value_or(false) != (paragraph.*toggle).value_or(false);
    DocxFormat format;
    format.readRun(properties);
    format.inherit(style);
    format.inherit(paragraph);
    // LibreOffice saves some subscripts as small text that is one point lower.
    if (const int usual = paragraph.size.value_or(usualSize_); format.size.value_or(usual) < 0.85 * usual)
        format.shift = format.slightShift;
    return format;
}

} // namespace parlor::app
