#pragma once

#include "engine/base/input_checks.h"

#include <QJsonDocument>
#include <QStringConverter>

/// What every JSON file that is imported goes through. Whatever is wrong with one is thrown as an Error.
namespace parlor::app {

/// Going by its first four bytes.
QStringConverter::Encoding encodingOfJson(QByteArrayView start);

/// A UTF-8 file is not copied.
QByteArray jsonAsUtf8(const QByteArray& bytes);

/// Takes UTF-8. Half an emoji becomes U+FFFD, as it would in the database.
QJsonDocument parseJsonWithin(const QByteArray& text, const JsonLimits& limits);

/// 0 unless these milliseconds since 1970 are a date.
qint64 checkedTime(double milliseconds);

/// The milliseconds since 1970 of an ISO 8601 date, or of a number of seconds or milliseconds. 0 for anything else.
qint64 timeIn(const QJsonValue& json);

} // namespace parlor::app
