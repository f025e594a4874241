#include "app/tools/arithmetic/number.h"

#include "engine/base/fail.h"

#include <cfloat>
#include <cmath>

namespace parlor::app::arithmetic {
namespace {

constexpr long mostBits = Number::mostDigits * 3322L / 1000;
constexpr int shownDigits = 15;
constexpr int mostExactPlaces = 100;

long bitsOf(const Integer& number) {
    return number == 0 ? 0 : static_cast<long>(msb(abs(number))) + 1;
}

long bitsOf(const Fraction& number) {
    return std::max(bitsOf(numerator(number)), bitsOf(denominator(number)));
}

Real realOf(const Fraction& number) {
    // Either side of the line may be too large for a float by itself.
    constexpr long keptBits = 128;
    const Integer above = abs(numerator(number));
    const Integer below = denominator(number);
    const long cutAbove = std::max(0L, bitsOf(above) - keptBits);
    const long cutBelow = std::max(0L, bitsOf(below) - keptBits);
    const Real ratio = (above >> cutAbove).convert_to<Real>() / (below >> cutBelow).convert_to<Real>();
    return std::ldexp(number < 0 ? -ratio : ratio, static_cast<int>(cutAbove - cutBelow));
}

Integer floorOf(const Fraction& number) {
    const Integer quotient = numerator(number) / denominator(number);
    return number < 0 && denominator(number) != 1 ? quotient - 1 : quotient;
}

/// By Newton's method, from just above.
std::optional<Integer> exactRoot(const Integer& number, unsigned degree) {
    if (number <= 1)
        return number;
    if (std::cmp_greater_equal(degree, bitsOf(number)))
        return std::nullopt;
    const long cut = std::max(0L, bitsOf(number) / static_cast<long>(degree) - 32);
    const long spare = std::max(0L, bitsOf(number) - 64);
    const Real exponent = (std::log2((number >> spare).convert_to<Real>()) + spare) / degree - cut;
    Integer root = (Integer(static_cast<std::uint64_t>(std::exp2(exponent))) + 2) << cut;
    while (true) {
        const Integer next = (root * (degree - 1) + number / pow(root, degree - 1)) / degree;
        if (next >= root)
            return pow(root, degree) == number ? std::optional(root) : std::nullopt;
        root = next;
    }
}

std::optional<Fraction> exactPower(const Fraction& base, const Fraction& exponent) {
    const Integer times = abs(numerator(exponent));
    if (base == 1 || exponent == 0)
        return Fraction(1);
    if (denominator(exponent) > mostBits || times * (bitsOf(base) - 1) > denominator(exponent) * mostBits)
        return std::nullopt;
    if (base == 0)
        return base;
    const auto degree = denominator(exponent).convert_to<unsigned>();
    const std::optional<Integer> above = exactRoot(numerator(base), degree);
    const std::optional<Integer> below = exactRoot(denominator(base), degree);
    if (!above || !below)
        return std::nullopt;
    const Integer top = pow(*above, times.convert_to<unsigned>());
    const Integer bottom = pow(*below, times.convert_to<unsigned>());
    return exponent < 0 ? Fraction(bottom, top) : Fraction(top, bottom);
}

std::string decimalsOf(const Fraction& number, int places) {
    std::string digits = floorOf(abs(number) * pow(Integer(10), places) + Fraction(1, 2)).str();
    digits.insert(0, std::max(0, places + 1 - static_cast<int>(digits.size())), '0');
    digits.insert(digits.size() - places, ".");
    digits.resize(digits.find_last_not_of('0') + 1);
    if (digits.back() == '.')
        digits.pop_back();
    return (number < 0 ? "-" : "") + digits;
}

std::string describeExact(const Fraction& number) {
    if (pow(Integer(10), mostExactPlaces) % denominator(number) == 0)
        return decimalsOf(number, mostExactPlaces);
    const long zeros = std::max(0L, (bitsOf(denominator(number)) - bitsOf(numerator(number))) * 301 / 1000);
    const std::string fraction = bitsOf(number) < 130 ? "; exactly " + number.str() : "";
    return decimalsOf(number, shownDigits + static_cast<int>(zeros)) + " (rounded" + fraction + ")";
}

} // namespace

Number::Number(const Fraction& exact) {
    if (bitsOf(exact) <= mostBits)
        exact_ = exact;
    else
        *this = approximately(realOf(exact));
}

Number Number::approximately(Real value, Real error) {
    if (std::isnan(value))
        fail("The result is not a real number.");
    if (std::isinf(value))
        fail("The result is infinite, or has more than {} digits.", mostDigits);
    Number number;
    number.value_ = value;
    number.error_ = error + std::abs(value) * LDBL_EPSILON;
    return number;
}

Number Number::apply(const std::function<Real(Real, Real)>& function, const Number& first, const Number& second) {
    const Real value = function(first.value(), second.value());
    Real error = 0;
    for (const Real left : {first.value() - first.error(), first.value() + first.error()})
        for (const Real right : {second.value() - second.error(), second.value() + second.error()})
            error = std::fmax(error, std::abs(function(left, right) - value));
    return approximately(value, error);
}

Real Number::value() const {
    return exact_ ? realOf(*exact_) : value_;
}

Real Number::error() const {
    if (!exact_)
        return error_;
    const bool fits = denominator(*exact_) == 1 && bitsOf(*exact_) <= LDBL_MANT_DIG;
    return fits ? 0 : std::abs(value()) * LDBL_EPSILON;
}

Integer Number::whole(const std::string& user) const {
    if (!exact_ || denominator(*exact_) != 1)
        fail("{} needs whole numbers.", user);
    return numerator(*exact_);
}

std::string Number::describe() const {
    if (exact_)
        return describeExact(*exact_);
    if (std::abs(value_) <= error_ && error_ < 1e-12L)
        return "0 (rounded)";
    const Real rightDigits = std::floor(std::log10(std::abs(value_) / error_));
    if (!(rightDigits >= 2))
        fail("The result is undefined, or no digit of it is certain.");
    const int digits = static_cast<int>(std::min<Real>(rightDigits, shownDigits));
    return fmt::format("{:.{}g} (rounded to {} digits)", value_, digits, digits);
}

Number operator+(const Number& left, const Number& right) {
    const auto &first = left.exact(), &second = right.exact();
    return first && second ? Number(*first + *second) : Number::apply(std::plus<>(), left, right);
}

Number operator-(const Number& left, const Number& right) {
    return left + right * -1;
}

Number operator*(const Number& left, const Number& right) {
    const auto &first = left.exact(), &second = right.exact();
    return first && second ? Number(*first * *second) : Number::apply(std::multiplies<>(), left, right);
}

Number operator/(const Number& left, const Number& right) {
    const auto &first = left.exact(), &second = right.exact();
    if (second ? *second == 0 : std::abs(right.value()) <= right.error())
        fail("It divides by zero.");
    return first && second ? Number(*first / *second) : Number::apply(std::divides<>(), left, right);
}

bool operator<(const Number& left, const Number& right) {
    const auto &first = left.exact(), &second = right.exact();
    return first && second ? *first < *second : left.value() < right.value();
}

Number floorOf(const Number& number) {
    if (const auto& exact = number.exact())
        return Fraction(floorOf(*exact));
    // Within its error of a whole number, as log10(1000) is, it most likely is that number.
    const Real floor = std::floor(number.value() + number.error());
    if (floor == std::floor(number.value() - number.error()) && std::abs(floor) < 1e15L)
        return Fraction(static_cast<long long>(floor));
    return Number::approximately(floor, number.error());
}

Number power(const Number& base, const Number& exponent) {
    const auto &exactBase = base.exact(), &exactExponent = exponent.exact();
    if (base < 0) {
        if (!exactExponent || denominator(*exactExponent) % 2 == 0)
            fail("The result is not a real number.");
        return power(base * -1, exponent) * (numerator(*exactExponent) % 2 == 0 ? 1 : -1);
    }
    if (exactBase && *exactBase == 0 && exponent < 0)
        fail("It divides by zero.");
    if (exactBase && exactExponent)
        if (const std::optional<Fraction> result = exactPower(*exactBase, *exactExponent))
            return *result;
    return Number::apply([](Real left, Real right) { return std::pow(left, right); }, base, exponent);
}

} // namespace parlor::app::arithmetic
