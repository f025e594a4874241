#pragma once

#include "app/documents/sheets/format_tokens.h"

namespace parlor::app {

/// As the format General shows it in a wide column.
QString generalNumber(double value);

/// A section of a format code that shows a decimal, a percentage, a power of ten or a fraction.
class DigitPattern {
public:
    explicit DigitPattern(FormatTokens tokens);

    /// `value` is not negative.
    QString shown(double value) const;

private:
    /// The indices of the tokens that hold a number's digits.
    using Places = QList<qsizetype>;

    void findDecimal();
    void findFraction(qsizetype slash);
    void fillDecimal(double value, QStringList& pieces) const;
    void fillFraction(double value, QStringList& pieces) const;
    void fillWhole(const Places& places, QString digits, QStringList& pieces) const;

    FormatTokens tokens_;
    Places whole_;
    Places decimals_;
    Places exponent_;
    Places numerator_;
    qsizetype point_ = -1;
    qsizetype exponentSign_ = -1;
    qsizetype slash_ = -1;
    int denominator_ = 0; ///< The largest, unless it is fixed.
    bool hasFixedDenominator_ = false;
    int shift_ = 0; ///< The power of ten that percent signs and commas scale by.
    bool isGrouped_ = false;
};

} // namespace parlor::app
