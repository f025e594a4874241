#include "app/documents/sheets/ods_formats.h"

#include "app/documents/office/office_file.h"
#include "app/documents/sheets/number_format.h"

namespace parlor::app {
namespace {

/// A longer style would give a longer code than NumberFormat takes.
constexpr std::size_t mostStyleParts = 100;

QString quoted(QString text) {
    return u'"' + text.replace(u'"', R"("\"")") + u'"';
}

QString places(const XmlNode& part, QStringView attribute, QChar sign, int usual = 0) {
    constexpr int mostPlaces = 30;
    const QString count = part.attribute(attribute);
    return {count.isEmpty() ? usual : std::clamp(count.toInt(), 0, mostPlaces), sign};
}

QString decimalCode(const XmlNode& part) {
    const bool isGrouped = isTrue(part.attribute(u"grouping"));
    if (part.name == u"number" && part.attribute(u"decimal-places").isNull() && !isGrouped &&
        part.attribute(u"min-integer-digits").toInt() <= 1)
        return "General";
    QString code = places(part, u"min-integer-digits", u'0')
                       .rightJustified(places(part, u"exponent-interval", u'#', 1).size(), u'#');
    if (isGrouped)
        code.prepend("#,#");
    const auto most = static_cast<int>(places(part, u"decimal-places", u'#').size());
    if (most > 0)
        code += u'.' + places(part, u"min-decimal-places", u'0', most).leftJustified(most, u'#');
    if (part.name == u"scientific-number")
        code += "E+" + places(part, u"min-exponent-digits", u'0', 2);
    for (qint64 factor = part.attribute(u"display-factor").toLongLong(); factor >= 1000; factor /= 1000)
        code += u',';
    return code;
}

QString fractionCode(const XmlNode& part) {
    const int fixed = part.attribute(u"denominator-value").toInt();
    const qsizetype digits = std::max(places(part, u"min-denominator-digits", u'?', 1).size(),
                                      part.attribute(u"max-denominator-value").left(9).size());
    return (part.attribute(u"min-integer-digits").isNull() ? "?/" : "# ?/") +
           (fixed > 0 ? QString::number(fixed) : QString(digits, u'?'));
}

std::optional<QString> partCode(const XmlNode& part, const XmlNode& style) {
    const QString& name = part.name;
    const int length = part.attribute(u"style") == u"long" ? 2 : 1;
    if (const QString calendar = part.attribute(u"calendar"); !calendar.isEmpty() && calendar != u"gregorian")
        return std::nullopt;
    if (part.text.size() > NumberFormat::longestCode)
        return std::nullopt;
    if (name == u"text" && style.name == u"percentage-style")
        return quoted(part.text).replace(u'%', R"("%")");
    if (name == u"text" || name == u"currency-symbol")
        return quoted(part.text);
    if ((name == u"number" || name == u"scientific-number") && part.children.empty())
        return decimalCode(part);
    if (name == u"fraction")
        return fractionCode(part);
    if (name == u"year")
        return QString(2 * length, u'y');
    if (name == u"month")
        return QString(length + (isTrue(part.attribute(u"textual")) ? 2 : 0), u'm');
    if (name == u"day" || name == u"day-of-week")
        return QString(length + (name == u"day" ? 0 : 2), u'd');
    if (name == u"hours" || name == u"minutes" || name == u"seconds")
        return QString(length, name[0]);
    if (name == u"am-pm")
        return "AM/PM";
    if (name == u"text-content")
        return "@";
    if (name == u"map" || name == u"text-properties" || name == u"fill-character")
        return QString();
    return std::nullopt;
}

std::optional<QString> sectionCode(const XmlNode& style) {
    if (!style || style.children.size() > mostStyleParts)
        return std::nullopt;
    QString code;
    if (const QString language = style.attribute(u"language"); !language.isEmpty())
        code = QString("[$-%1-%2]").arg(language.left(3), style.attribute(u"country").left(3));
    bool isElapsed = style.attribute(u"truncate-on-overflow") == u"false";
    for (const XmlNode& part : style.children) {
        const std::optional<QString> piece = partCode(part, style);
        if (!piece || code.size() > NumberFormat::longestCode)
            return std::nullopt;
        const bool isTime = part.name == u"hours" || part.name == u"minutes" || part.name == u"seconds";
        code += isTime && std::exchange(isElapsed, false) ? u'[' + *piece + u']' : *piece;
        if (const QString decimals = places(part, u"decimal-places", u'0'); isTime && !decimals.isEmpty())
            code += u'.' + decimals;
    }
    return code;
}

} // namespace

std::optional<QString> formatCodeOf(const QString& name, const QHash<QString, XmlNode>& dataStyles) {
    const auto named = [&](const QString& id) -> const XmlNode& {
        static const XmlNode none;
        const auto found = dataStyles.find(id);
        return found != dataStyles.end() ? *found : none;
    };
    const std::optional<QString> last = sectionCode(named(name));
    if (!last)
        return std::nullopt;
    QString code;
    for (const XmlNode& map : named(name).children) {
        if (map.name != u"map")
            continue;
        const std::optional<QString> section = sectionCode(named(map.attribute(u"apply-style-name")));
        if (!section || code.size() > NumberFormat::longestCode)
            return std::nullopt;
        const QString condition =
            map.attribute(u"condition").left(100).remove("value()").remove(u' ').replace("!=", "<>");
        code += u'[' + condition + u']' + *section + u';';
    }
    code += *last;
    return code.size() <= NumberFormat::longestCode ? std::optional(code) : std::nullopt;
}

} // namespace parlor::app
