#pragma once

#include "app/documents/sheets/format_tokens.h"

#include <QDate>
#include <QLocale>

#include <optional>

namespace parlor::app {

/// The day that a spreadsheet counts as 0.
inline QDate usualEpoch() {
    return {1899, 12, 30};
}

/// The days since the epoch of a text such as "2024-03-05T14:30:00", or those of a time such as "PT14H30M".
std::optional<double> daysInIso(const QString& text, QDate epoch = usualEpoch());

bool showsDate(const FormatTokens& tokens);

/// A date, a time or a duration. Absent if the value is beyond any calendar.
std::optional<QString> shownAsDate(const FormatTokens& tokens, double days, QDate epoch, const QLocale& locale);

} // namespace parlor::app
