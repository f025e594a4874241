#include "app/documents/sheets/dates.h"

#include <QRegularExpression>

#include <cmath>

namespace parlor::app {
namespace {

constexpr qint64 secondsPerDay = 86'400;

/// One of y, m, d, h, s and a, which is a weekday. Null for any other token.
QChar unitOf(const FormatToken& token) {
    const QStringView code = QStringView(token.code).mid(token.code.startsWith(u'[') ? 1 : 0);
    return !code.isEmpty() && (QStringView(u"ymdhs").contains(code[0]) || code.startsWith(u"aaa")) ? code[0] : QChar();
}

/// An m means minutes after hours or before seconds, and otherwise the month.
bool meansMinutes(const FormatTokens& tokens, qsizetype index) {
    const auto neighbour = [&](int step) {
        for (qsizetype i = index + step; i >= 0 && i < tokens.size(); i += step)
            if (const QChar unit = unitOf(tokens[i]); !unit.isNull())
                return unit;
        return QChar();
    };
    return tokens[index].code.size() <= 2 && (neighbour(-1) == u'h' || neighbour(1) == u's');
}

QString padded(qint64 number, qsizetype width) {
    return QString::number(number).rightJustified(std::min<qsizetype>(width, 2), u'0');
}

QString calendarPart(const QString& code, QDate date, const QLocale& locale, bool hasDay) {
    const QLocale::FormatType length = code.size() == 3 ? QLocale::ShortFormat : QLocale::LongFormat;
    if (code[0] == u'y' || code[0] == u'e')
        return code == u"y" || code == u"yy" ? padded(date.year() % 100, 2) : QString::number(date.year());
    if (code.size() <= 2)
        return padded(code[0] == u'm' ? date.month() : date.day(), code.size());
    if (code[0] != u'm')
        return locale.dayName(date.dayOfWeek(), length);
    const QString month =
        hasDay ? locale.monthName(date.month(), length) : locale.standaloneMonthName(date.month(), length);
    return code.size() == 5 ? month.left(1) : month;
}

} // namespace

std::optional<double> daysInIso(const QString& text, QDate epoch) {
    static const QRegularExpression duration(R"(^(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?$)");
    if (const QRegularExpressionMatch match = duration.match(text); match.hasMatch()) {
        const auto part = [&](int index) { return match.capturedView(index).toDouble(); };
        return (match.capturedLength(1) > 0 ? -1 : 1) *
               (part(2) + (3600 * part(3) + 60 * part(4) + part(5)) / secondsPerDay);
    }
    const QDate date = QDate::fromString(text.left(10), Qt::ISODate);
    const QTime time = QTime::fromString(text.section(u'T', -1).remove(u'Z'), Qt::ISODate);
    if (!date.isValid() && !time.isValid())
        return std::nullopt;
    return static_cast<double>(epoch.daysTo(date)) +
           (text.contains(u':') ? time.msecsSinceStartOfDay() / (1000.0 * secondsPerDay) : 0);
}

bool showsDate(const FormatTokens& tokens) {
    return std::ranges::any_of(tokens, [](const FormatToken& token) { return !unitOf(token).isNull(); }) &&
           std::ranges::none_of(
               tokens, [](const FormatToken& token) { return token.code == u"#" || token.code == u"general"; });
}

std::optional<QString> shownAsDate(const FormatTokens& tokens, double days, QDate epoch, const QLocale& locale) {
    constexpr double mostDays = 3e6;
    if (std::abs(days) > mostDays)
        return std::nullopt;
    const auto count = [&](auto matches) {
        return std::ranges::count_if(tokens, [&](const FormatToken& token) { return matches(token.code); });
    };
    const bool isElapsed = count([](const QString& code) { return code.startsWith(u'['); }) > 0;
    const bool hasHalfDays = count([](const QString& code) { return code == u"am/pm" || code == u"a/p"; }) > 0;
    const bool hasDay = count([](const QString& code) { return code == u"d" || code == u"dd"; }) > 0;
    const qsizetype decimals = std::min<qsizetype>(count([](const QString& code) { return code == u"0"; }), 6);

    const qint64 perSecond = std::llround(std::pow(10.0, decimals));
    const qint64 perDay = perSecond * secondsPerDay;
    const qint64 ticks = std::llround((isElapsed ? std::abs(days) : days) * static_cast<double>(perDay));
    const qint64 ofDay = (ticks % perDay + perDay) % perDay;
    const qint64 seconds = ofDay / perSecond;
    const QDate date = epoch.addDays((ticks - ofDay) / perDay);
    QString fraction = QString::number(ofDay % perSecond).rightJustified(decimals, u'0');

    QString text = isElapsed && days < 0 ? "-" : "";
    for (qsizetype i = 0; i < tokens.size(); ++i) {
        const QString& code = tokens[i].code;
        const QChar unit = unitOf(tokens[i]);
        if (code.startsWith(u'[')) {
            text += padded(ticks / perSecond / (unit == u'h' ? 3600 : unit == u'm' ? 60 : 1), code.size() - 1);
        } else if (unit == u'h') {
            text += padded(hasHalfDays ? (seconds / 3600 + 11) % 12 + 1 : seconds / 3600, code.size());
        } else if (unit == u's' || (unit == u'm' && meansMinutes(tokens, i))) {
            text += padded((unit == u's' ? seconds : seconds / 60) % 60, code.size());
        } else if (!unit.isNull() || (code == u"e" && (i == 0 || tokens[i - 1].code != u"e"))) {
            // An e is the year of an era, whose name is g. The common year stands for both.
            text += calendarPart(code, date, locale, hasDay);
        } else if (code == u"am/pm" || code == u"a/p") {
            text += code.toUpper().section(u'/', seconds < secondsPerDay / 2 ? 0 : 1).section(u'/', 0, 0);
        } else if (code == u"0") {
            text += fraction.left(1);
            fraction.remove(0, 1);
        } else if (code != u"g" && code != u"e") {
            text += tokens[i].shown;
        }
    }
    return text;
}

} // namespace parlor::app
