#pragma once

#include <boost/multiprecision/cpp_int.hpp>

#include <functional>
#include <optional>
#include <string>

namespace parlor::app::arithmetic {

using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;
using Fraction =
    boost::multiprecision::number<boost::multiprecision::cpp_rational_backend, boost::multiprecision::et_off>;
using Real = long double;

/// An exact fraction for as long as it can be, and then a float that knows how far off it may be. Whatever has no value
/// throws an Error that says why.
class Number {
public:
    /// Above or below the line of an exact one.
    static constexpr int mostDigits = 5000;

    Number(const Fraction& exact);
    Number(int whole) : Number(Fraction(whole)) {}
    static Number approximately(Real value, Real error = 0);

    /// A function that is not exact. Its error is taken from its values at the ends of its arguments' ranges.
    static Number apply(const std::function<Real(Real, Real)>& function, const Number& first, const Number& second = 0);

    const std::optional<Fraction>& exact() const { return exact_; }
    Real value() const;
    Real error() const;
    /// Throws an Error that names `user` unless it is exact and whole.
    Integer whole(const std::string& user) const;

    /// In decimals, and only the digits that are right. It says so if it is rounded.
    std::string describe() const;

private:
    Number() = default;

    std::optional<Fraction> exact_;
    Real value_ = 0;
    Real error_ = 0;
};

Number operator+(const Number& left, const Number& right);
Number operator-(const Number& left, const Number& right);
Number operator*(const Number& left, const Number& right);
Number operator/(const Number& left, const Number& right);
bool operator<(const Number& left, const Number& right);
Number floorOf(const Number& number);
Number power(const Number& base, const Number& exponent);

} // namespace parlor::app::arithmetic
