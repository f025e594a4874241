#include "engine/decode/schema/numbers.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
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

/// The multiples of a divisor, a digit at a time.
class Multiples {
public:
    Multiples(Grammar& grammar, std::uint64_t divisor) : grammar_(grammar), divisor_(divisor), powers_{1 % divisor} {}

    /// Both bounds are whole, and have no sign.
    Rule between(const Decimal& low, const Decimal& high) {
        while (powers_.size() < high.whole.size())
            powers_.push_back(powers_.back() * 10 % divisor_);
        std::vector<Rule> lengths;
        for (std::size_t size = low.whole.size(); size <= high.whole.size(); ++size) {
            const Decimal first{"1" + std::string(size - 1, '0'), ""};
            lengths.push_back(
                ending(size, 0, size == low.whole.size() ? &low : &first, size == high.whole.size() ? &high : nullptr));
        }
        return grammar_.choice(std::move(lengths));
    }

private:
    static constexpr std::size_t endingWork = 400;

    /// A number's last digits, which must leave `remainder`. A bound is null unless the digits so far are its own.
    Rule ending(std::size_t digits, std::uint64_t remainder, const Decimal* low, const Decimal* high) {
        if (digits == 0) {
            const bool isExcluded = (low != nullptr && low->isExclusive) || (high != nullptr && high->isExclusive);
            return isExcluded ? grammar_.choice({}) : grammar_.text("");
        }
        const bool isFree = low == nullptr && high == nullptr;
        if (const auto known = free_.find({digits, remainder}); isFree && known != free_.end())
            return known->second;
        grammar_.spend(endingWork);
        const int least = low != nullptr ? low->whole[low->whole.size() - digits] - '0' : 0;
        const int most = high != nullptr ? high->whole[high->whole.size() - digits] - '0' : 9;
        std::vector<Rule> options;
        for (int digit = least; digit <= most; ++digit) {
            const std::uint64_t left = (remainder + divisor_ - digit * powers_[digits - 1] % divisor_) % divisor_;
            if (left > 0 && std::to_string(left).size() >= digits)
                continue;
            const Rule rest = ending(digits - 1, left, digit == least ? low : nullptr, digit == most ? high : nullptr);
            options.push_back(grammar_.sequence({grammar_.text(std::to_string(digit)), rest}));
        }
        const Rule rule = grammar_.choice(std::move(options));
        if (isFree)
            free_[{digits, remainder}] = rule;
        return rule;
    }

    Grammar& grammar_;
    std::uint64_t divisor_;
    std::vector<std::uint64_t> powers_; ///< What each power of ten leaves.
    std::map<std::pair<std::size_t, std::uint64_t>, Rule> free_;
};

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

/// Joins the numbers of each sign, which `between` gives for two bounds that have none.
Rule withSigns(Grammar& grammar, std::optional<Bound> low, std::optional<Bound> high, bool isInteger,
               const std::function<Rule(const Bound&, const Bound&)>& between) {
    Bound from = low.value_or(Bound{std::min(-usualLimit, 10 * high.value_or(Bound()).value), true});
    Bound to = high.value_or(Bound{std::max(usualLimit, 10 * from.value), true});
    if (isInteger && from.value != std::ceil(from.value))
        from = {std::ceil(from.value)};
    if (isInteger && to.value != std::floor(to.value))
        to = {std::floor(to.value)};

    const auto any = [&](const Bound& least, const Bound& most) {
        return least.value <= most.value ? between(least, most) : grammar.choice({});
    };
    const Bound nearestNegative = to.value < 0 ? Bound{-to.value, to.isExclusive} : Bound{0, true};
    const Rule negative = any(nearestNegative, {-from.value, from.isExclusive});
    return grammar.choice({any(from.value < 0 ? Bound() : from, to), grammar.sequence({grammar.text("-"), negative})});
}

} // namespace

Rule numberRule(Grammar& grammar, std::optional<Bound> low, std::optional<Bound> high, bool isInteger) {
    if (!low && !high && !isInteger)
        return anyNumber(grammar);
    return withSigns(grammar, low, high, isInteger, [&](const Bound& least, const Bound& most) {
        return magnitudes(grammar, least, most, isInteger);
    });
}

Rule multiplesRule(Grammar& grammar, std::optional<Bound> low, std::optional<Bound> high, std::uint64_t divisor) {
    Multiples multiples(grammar, divisor);
    return withSigns(grammar, low, high, true, [&](const Bound& least, const Bound& most) {
        return multiples.between(decimalOf(least), decimalOf(most));
    });
}

} // namespace parlor::schema
