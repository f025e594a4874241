#include "app/tools/built_in.h"

#include "app/tools/arithmetic/expression.h"
#include "engine/base/fail.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QLocale>
#include <QRegularExpression>
#include <QTimeZone>

namespace parlor::app {
namespace {

/// Models also write "new york" for America/New_York.
QTimeZone zoneNamed(const QString& given) {
    if (given.isEmpty() || given.compare("local", Qt::CaseInsensitive) == 0)
        return QTimeZone::systemTimeZone();
    const QByteArray wanted = given.toUtf8().toLower().replace(' ', '_');
    const QByteArrayList ids = QTimeZone::availableTimeZoneIds();
    for (const QByteArray& id : ids)
        if (id.toLower() == wanted)
            return QTimeZone(id);
    // GMT+3 is three hours ahead of UTC to people, and Etc/GMT+3 is three behind.
    for (const QByteArray& id : ids)
        if (id.toLower().endsWith('/' + wanted) && !id.startsWith("Etc/"))
            return QTimeZone(id);
    // On Windows, the list lacks old names such as Asia/Calcutta.
    static const QRegularExpression areaAndCity(R"(\A[A-Za-z]+/[A-Za-z_]+\z)");
    if (areaAndCity.match(given).hasMatch())
        if (QTimeZone zone(given.toUtf8()); zone.isValid())
            return zone;
    fail("\"{}\" is not a time zone. Give an IANA name, such as Europe/Paris.", given.left(100).toStdString());
}

QString currentTime(const QJsonObject& arguments) {
    const QJsonValue given = arguments["timezone"];
    // Otherwise a zone under another key would get the local time, with nothing said.
    if (!given.isString() && !given.isNull() && !arguments.isEmpty())
        fail("The only argument is \"timezone\", a text such as Europe/Paris.");
    const QTimeZone zone = zoneNamed(given.toString().trimmed());
    const QDateTime now = QDateTime::currentDateTimeUtc().toTimeZone(zone);
    return QString("%1 in %2 (%3)")
        .arg(QLocale::c().toString(now, "dddd, d MMMM yyyy, HH:mm:ss"), zone.id(), now.toString(Qt::ISODate));
}

QString calculation(const QJsonObject& arguments) {
    if (!arguments["expression"].isString())
        fail("Give \"expression\" as a text, such as \"2 + 2\".");
    return arithmetic::calculate(arguments["expression"].toString());
}

} // namespace

QList<Tool> builtInTools() {
    return {{"calculate",
             {},
             "calculate",
             "Calculates an arithmetic expression exactly. It takes + - * / ^ ( ) %, and functions such as sqrt and "
             "round.",
             R"({"type":"object","properties":{"expression":{"type":"string","description":)"
             R"json("For example: (12.5 + 3) * 2^10"}},"required":["expression"],"additionalProperties":false})json"},
            {"current_time",
             {},
             "current_time",
             "Gives the current date, weekday and time.",
             R"({"type":"object","properties":{"timezone":{"type":"string","description":)"
             R"("An IANA name such as Asia/Tokyo. Leave it out for the user's own."}},"additionalProperties":false})"}};
}

ToolResult runBuiltIn(const QString& name, const QByteArray& arguments) try {
    if (name != "calculate" && name != "current_time")
        fail("There is no tool named \"{}\".", name.toStdString());
    const QJsonDocument given = QJsonDocument::fromJson(arguments.trimmed().isEmpty() ? "{}" : arguments);
    if (!given.isObject())
        fail("The arguments must be a JSON object.");
    return {(name == "calculate" ? calculation : currentTime)(given.object())};
} catch (const std::exception& error) {
    return {QString::fromUtf8(error.what()), {}, true};
}

} // namespace parlor::app
