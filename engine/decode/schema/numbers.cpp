#include "engine/decode/schema/numbers.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>

namespace parlor::schema {
namespace {

using Rule = Grammar::Rule;

constexpr int usualPlaces = 9;
constexpr long double usualLimit = 1e18L;

/// A bound that is not negative, as it would be written.
struct Decimal {
    std::string whole;
    std::string fraction;
    bool isExclusive = false;
};

Decimal decimalOf(const Bound& bound) {
    std::array<char, 400> buffer{};
    const long double value = std::abs(bound.value);
    // A fraction was read as a double, whose shortest spelling is what the schema's author wrote.
    const auto spell = [&](auto number) {
        return std::string(buffer.data(),
                           std::to_chars(buffer.begin(), buffer.end(), number, std::chars_format::fixed).ptr);
    };
    const std::string text = value == std::floor(value) ? spell(value) : spell(static_cast<double>(value));
    const std::size_t point = std::min(text.find('.'), text.size());
    return {text.substr(0, point), text.substr(std::min(point + 1, text.size())), bound.isExclusive};
}

/// The numbers between two bounds whose whole parts have the same length, a digit at a time.
class SameLength {
public:
    SameLength(Grammar& grammar, const Decimal& low, const Decimal& high, std::size_t places)
        : grammar_(grammar), point_(low.whole.size()), low_(low.whole + low.fraction),
          high_(high.whole + high.fraction), excludesLow_(low.isExclusive), excludesHigh_(high.isExclusive) {
        low_.resize(point_ + places, '0');
        high_.resize(point_ + places, '0');
    }

    /// What may follow `at` digits, which may so far be those of either bound.
    Rule from(std::size_t at, bool isAtLow, bool isAtHigh) {
        if (!isAtLow && !isAtHigh)
            return anyFrom(at);
        const auto restIsZero = [&](const std::string& bound) {
            return bound.find_first_not_of('0', at) == bound.npos;
        };
        std::vector<Rule> options;
        if (at >= point_ && (!isAtLow || (restIsZero(low_) && !excludesLow_)) &&
            !(isAtHigh && restIsZero(high_) && excludesHigh_))
            options.push_back(grammar_.text(""));
        if (at == low_.size())
            return grammar_.choice(options);

        const int least = isAtLow ? low_[at] : '0' - 1;
        const int most = isAtHigh ? high_[at] : '9' + 1;
        const auto add = [&](int first, int last, bool staysAtLow, bool staysAtHigh) {
            options.push_back(grammar_.sequence({grammar_.text(at == point_ ? "." : ""), grammar_.range(first, last),
                                                 from(at + 1, staysAtLow, staysAtHigh)}));
        };
        if (least == most)
            add(least, most, true, true);
        if (least < most && isAtLow)
            add(least, least, true, false);
        if (least < most && isAtHigh)
            add(most, most, false, true);
        add(least + 1, most - 1, false, false);
        return grammar_.choice(options);
    }

private:
    Rule anyFrom(std::size_t at) {
        const auto digits = [&](std::size_t least, std::size_t most) {
            return grammar_.repeat(grammar_.range('0', '9'), static_cast<int>(least), static_cast<int>(most));
        };
        if (at > point_)
            return digits(0, low_.size() - at);
        const Rule fraction = grammar_.sequence({grammar_.text("."), digits(1, low_.size() - point_)});
        return grammar_.sequence({digits(point_ - at, point_ - at), grammar_.optional(fraction)});
    }

    Grammar& grammar_;
    std::size_t point_;
    std::string low_;
    std::string high_;
    bool excludesLow_;
    bool excludesHigh_;
};

/// The numbers without a sign between two bounds.
Rule magnitudes(Grammar& grammar, const Bound& lowBound, const Bound& highBound, bool isInteger) {
    if (lowBound.value > highBound.value)
        return grammar.choice({});
    const Decimal low = decimalOf(lowBound);
    const Decimal high = decimalOf(highBound);
    const std::size_t places =
        isInteger ? 0 : std::max<std::size_t>({usualPlaces, low.fraction.size() + 1, high.fraction.size() + 1});
    const std::size_t shortest = low.whole.size();
    const std::size_t longest = high.whole.size();
    if (shortest == longest)
        return SameLength(grammar, low, high, places).from(0, true, true);

    const Rule digit = grammar.range('0', '9');
    const Rule fraction = grammar.sequence({grammar.text("."), grammar.repeat(digit, 1, static_cast<int>(places))});
    const Rule between = grammar.sequence(
        {grammar.range('1', '9'), grammar.repeat(digit, static_cast<int>(shortest), static_cast<int>(longest) - 2),
         grammar.optional(fraction)});
    const Decimal firstLongest{"1" + std::string(longest - 1, '0'), ""};
    return grammar.choice({SameLength(grammar, low, low, places).from(0, true, false), between,
                           SameLength(grammar, firstLongest, high, places).from(0, true, true)});
}

Rule anyNumber(Grammar& grammar) {
    const Rule digit = grammar.range('0', '9');
    const Rule whole =
        grammar.choice({grammar.text("0"), grammar.sequence({grammar.range('1', '9'), grammar.repeat(digit, 0, 17)})});
    const Rule exponent =
        grammar.sequence({grammar.oneOf("eE"), grammar.optional(grammar.oneOf("+-")), grammar.repeat(digit, 1, 2)});
    return grammar.sequence({grammar.optional(grammar.text("-")), whole,
                             grammar.optional(grammar.sequence({grammar.text("."), grammar.repeat(digit, 1, 17)})),
                             grammar.optional(exponent)});
}

} // namespace

Rule numberRule(Grammar& grammar, std::optional<Bound> low, std::optional<Bound> high, bool isInteger) {
    if (!low && !high && !isInteger)
        return anyNumber(grammar);
    Bound from = low.value_or(Bound{std::min(-usualLimit, 10 * high.value_or(Bound()).value), true});
    Bound to = high.value_or(Bound{std::max(usualLimit, 10 * from.value), true});
    if (isInteger && from.value != std::ceil(from.value))
        from = {std::ceil(from.value)};
    if (isInteger && to.value != std::floor(to.value))
        to = {std::floor(to.value)};

    const Bound nearestNegative = to.value < 0 ? Bound{-to.value, to.isExclusive} : Bound{0, true};
    const Rule negative = magnitudes(grammar, nearestNegative, {-from.value, from.isExclusive}, isInteger);
    return grammar.choice({magnitudes(grammar, from.value < 0 ? Bound() : from, to, isInteger),
                           grammar.sequence({grammar.text("-"), negative})});
}

} // namespace parlor::schema
