#include "app/documents/sheets/digits.h"

#include <QLocale>

#include <cmath>

namespace parlor::app {
namespace {

/// Spreadsheets keep this many digits, and round those in decimal: 1.005 shows as 1.01.
constexpr int significantDigits = 15;

struct Scientific {
    qint64 digits; ///< With the point after the first.
    int exponent;
};

Scientific scientific(double value) {
    const QString text = QString::number(value, 'e', significantDigits - 1).remove(u'.');
    return {QStringView(text).first(significantDigits).toLongLong(),
            QStringView(text).sliced(significantDigits + 1).toInt()};
}

/// The digits of the number times ten to the `power`, rounded to a whole one. Empty for zero.
QString roundedDigits(const Scientific& number, qsizetype power) {
    const qsizetype dropped = significantDigits - 1 - number.exponent - power;
    if (number.digits == 0 || dropped > significantDigits)
        return {};
    if (dropped <= 0)
        return QString::number(number.digits) + QString(-dropped, u'0');
    const auto unit = std::llround(std::pow(10.0, dropped));
    const qint64 rounded = (number.digits + unit / 2) / unit;
    return rounded == 0 ? QString() : QString::number(rounded);
}

/// The denominator of the nearest fraction, by continued fractions.
qint64 bestDenominator(double value, qint64 largest) {
    qint64 earlier = 0;
    qint64 latest = 1;
    for (double rest = value - std::floor(value); rest > 1e-12; rest = 1 / rest - std::floor(1 / rest)) {
        const auto steps = static_cast<qint64>(1 / rest);
        if (steps * latest + earlier > largest) {
            const qint64 last = (largest - earlier) / latest * latest + earlier;
            const auto error = [&](qint64 each) { return std::abs(value - std::round(value * each) / each); };
            return last > 0 && error(last) < error(latest) ? last : latest;
        }
        earlier = std::exchange(latest, steps * latest + earlier);
    }
    return latest;
}

} // namespace

QString generalNumber(double value) {
    const QString text = QString::number(value == 0 ? 0 : value, 'g', significantDigits);
    const bool isSmall = std::abs(value) < 1 && std::abs(value) >= 1e-9;
    return isSmall ? QString::number(text.toDouble(), 'f', QLocale::FloatingPointShortest) : text.toUpper();
}

DigitPattern::DigitPattern(FormatTokens tokens) : tokens_(std::move(tokens)) {
    for (qsizetype i = 1; i + 1 < tokens_.size() && slash_ < 0; ++i)
        if (tokens_[i].code == u"/" && tokens_[i - 1].isDigit())
            findFraction(i);
    findDecimal();
}

void DigitPattern::findFraction(qsizetype slash) {
    constexpr qsizetype mostDigits = 6;
    slash_ = slash;
    for (qsizetype i = slash - 1; i >= 0 && tokens_[i].isDigit(); --i)
        numerator_.prepend(i);
    QString below;
    while (slash + 1 < tokens_.size() && (tokens_[slash + 1].isDigit() || tokens_[slash + 1].code.toInt() > 0))
        below += tokens_.takeAt(slash + 1).code;
    below.truncate(mostDigits);
    hasFixedDenominator_ = below.toInt() > 0;
    denominator_ = std::max((hasFixedDenominator_ ? below : below.fill(u'9')).toInt(), 1);
}

void DigitPattern::findDecimal() {
    int commas = 0;
    for (qsizetype i = 0; i < (slash_ < 0 ? tokens_.size() : numerator_.first()); ++i) {
        FormatToken& token = tokens_[i];
        const bool followsDigits = !whole_.isEmpty() || !decimals_.isEmpty();
        if (token.isDigit()) {
            (exponentSign_ >= 0 ? exponent_ : point_ >= 0 ? decimals_ : whole_) << i;
            isGrouped_ |= std::exchange(commas, 0) > 0;
        } else if (token.code == u"," && followsDigits) {
            ++commas;
            token.shown.clear();
        } else if (token.code == u"." && point_ < 0) {
            point_ = i;
        } else if ((token.code == u"e+" || token.code == u"e-") && followsDigits) {
            exponentSign_ = i;
        } else if (token.code == u"%") {
            shift_ += 2;
        }
    }
    shift_ -= 3 * commas;
}

QString DigitPattern::shown(double value) const {
    QStringList pieces;
    for (const FormatToken& token : tokens_)
        pieces << (token.code == u"general" ? generalNumber(value) : token.isDigit() ? QString() : token.shown);
    if (slash_ >= 0)
        fillFraction(value, pieces);
    else if (!whole_.isEmpty() || !decimals_.isEmpty())
        fillDecimal(value, pieces);
    return pieces.join(QString());
}

void DigitPattern::fillDecimal(double value, QStringList& pieces) const {
    const Scientific number = scientific(value);
    int exponent = 0;
    if (exponentSign_ >= 0) {
        // Several places before the point ask for engineering notation, whose exponents go in steps.
        const int step = std::max(static_cast<int>(whole_.size()), 1);
        exponent = static_cast<int>(std::floor(static_cast<double>(number.exponent) / step)) * step;
        if (roundedDigits(number, decimals_.size() - exponent).size() > step + decimals_.size())
            exponent += step;
        pieces[exponentSign_] = exponent < 0 ? "E-" : tokens_[exponentSign_].code == u"e+" ? "E+" : "E";
        fillWhole(exponent_, QString::number(std::abs(exponent)), pieces);
    }
    const QString digits =
        roundedDigits(number, shift_ + decimals_.size() - exponent).rightJustified(decimals_.size(), u'0');
    const QString whole = digits.chopped(decimals_.size());
    bool hasDecimals = false;
    for (qsizetype i = decimals_.size() - 1; i >= 0; --i) {
        const QChar digit = digits[whole.size() + i];
        hasDecimals |= digit != u'0' || tokens_[decimals_[i]].code == u"0";
        if (hasDecimals)
            pieces[decimals_[i]] = digit;
    }
    if (point_ >= 0 && !hasDecimals)
        pieces[point_].clear();
    if (whole_.isEmpty())
        pieces[point_].prepend(whole);
    fillWhole(whole_, whole, pieces);
}

void DigitPattern::fillFraction(double value, QStringList& pieces) const {
    const double rest = whole_.isEmpty() ? value : value - std::floor(value);
    const auto below = static_cast<double>(hasFixedDenominator_ ? denominator_ : bestDenominator(rest, denominator_));
    const double above = std::round(rest * below);
    const bool isWhole = !whole_.isEmpty() && (above == 0 || above == below);
    if (isWhole || value >= 1)
        fillWhole(whole_, generalNumber(isWhole ? std::round(value) : std::floor(value)), pieces);
    pieces[slash_] = isWhole ? QString() : generalNumber(above) + u'/' + generalNumber(below);
}

// Digits fill the places from the right, and the first place takes all that are left.
void DigitPattern::fillWhole(const Places& places, QString digits, QStringList& pieces) const {
    const auto firstZero = std::ranges::find_if(places, [&](qsizetype place) { return tokens_[place].code == u"0"; });
    digits = digits.rightJustified(places.end() - firstZero, u'0');
    for (qsizetype i = digits.size() - 3; isGrouped_ && i > 0; i -= 3)
        digits.insert(i, u',');
    for (qsizetype i = places.size() - 1; i >= 0 && !digits.isEmpty(); --i) {
        pieces[places[i]] = i == 0 ? digits : digits.right(digits.endsWith(u',') ? 2 : 1);
        digits.chop(pieces[places[i]].size());
    }
}

} // namespace parlor::app
