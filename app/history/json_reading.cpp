#include "app/history/json_reading.h"

#include "engine/base/fail.h"

#include <QDateTime>
#include <QTimeZone>

#include <cmath>

namespace parlor::app {

QStringConverter::Encoding encodingOfJson(QByteArrayView start) {
    for (const char16_t first : {u'[', u'{'})
        if (const auto encoding = QStringConverter::encodingForData(start, first))
            return *encoding;
    return QStringConverter::Utf8;
}

QByteArray jsonAsUtf8(const QByteArray& bytes) {
    const auto encoding = encodingOfJson(bytes);
    if (encoding == QStringDecoder::Utf8 && bytes.isValidUtf8())
        return bytes;
    QStringDecoder decoder(encoding);
    const QString text = encoding == QStringDecoder::Utf8 ? QString() : decoder(bytes);
    if (encoding == QStringDecoder::Utf8 || decoder.hasError())
        fail("It is not UTF-8 text. Save it as UTF-8, and try again.");
    return text.toUtf8();
}

QJsonDocument parseJsonWithin(const QByteArray& text, const JsonLimits& limits) {
    const std::string_view view(text.constData(), text.size());
    if (text.isEmpty())
        fail("It is empty.");
    checkJson("It", view, limits);
    const bool hasSurrogates = text.contains("\\ud") || text.contains("\\uD");
    const std::string mended = hasSurrogates ? withoutLoneSurrogates(view) : std::string();
    QJsonParseError error;
    QJsonDocument document =
        QJsonDocument::fromJson(hasSurrogates ? QByteArray::fromRawData(mended.data(), text.size()) : text, &error);
    if (document.isNull())
        fail("It is not valid JSON: {} at byte {}.", error.errorString().toStdString(), error.offset);
    return document;
}

qint64 checkedTime(double milliseconds) {
    constexpr double year10000 = 253'402'300'800'000;
    return milliseconds > 0 && milliseconds < year10000 ? std::llround(milliseconds) : 0;
}

qint64 timeIn(const QJsonValue& json) {
    // In seconds, this is past the year 5000. In milliseconds, it is in 1973.
    constexpr double firstInMilliseconds = 1e11;
    bool isNumber = false;
    if (const double number = json.toVariant().toDouble(&isNumber); isNumber && !json.isBool())
        return checkedTime(number < firstInMilliseconds ? number * 1000 : number);
    QDateTime date = QDateTime::fromString(json.toString(), Qt::ISODateWithMs);
    if (date.timeSpec() == Qt::LocalTime)
        date.setTimeZone(QTimeZone::utc());
    return date.isValid() ? checkedTime(static_cast<double>(date.toMSecsSinceEpoch())) : 0;
}

} // namespace parlor::app
