#pragma once

#include "app/documents/sheets/dates.h"
#include "app/documents/sheets/digits.h"

#include <QCache>

#include <optional>
#include <vector>

namespace parlor::app {

/// Shows a cell's value by a format code of ECMA-376, such as `#,##0.00 "€"` or `d mmm yyyy`. The decimal sign is a
/// point in every locale, so that no number is ambiguous.
class NumberFormat {
public:
    /// Excel's own limit is 255.
    static constexpr qsizetype longestCode = 1000;

    explicit NumberFormat(const QString& code);

    /// A date is a count of days from `epoch`.
    QString shown(double value, QDate epoch = usualEpoch()) const;
    QString shown(const QString& text) const;

private:
    struct Section {
        FormatTokens tokens;
        QString comparison; ///< Such as ">=". Empty if the section has no condition.
        double bound = 0;
        QLocale locale = QLocale::c();
        std::optional<DigitPattern> digits; ///< Absent for a date or a time.

        void add(const QString& piece);
        void addBracketed(const QString& inside);
        bool takes(double value) const;
    };

    std::vector<Section> sections_;
    FormatTokens forText_;
};

/// Keeps the formats that were used last, since many cells share each.
class NumberFormats {
public:
    /// Good until the next call. A code that is too long counts as General.
    const NumberFormat& withCode(const QString& code);

private:
    QCache<QString, NumberFormat> known_{500};
};

} // namespace parlor::app
