#include "app/tools/arithmetic/functions.h"

#include "engine/base/fail.h"

#include <cmath>
#include <map>
#include <numeric>

namespace parlor::app::arithmetic {
namespace {

using Numbers = std::vector<Number>;

struct Function {
    std::size_t least;
    std::size_t most;
    std::function<Number(const Numbers&)> apply;
};

constexpr std::size_t any = SIZE_MAX;

Function inexact(Real (*function)(Real)) {
    return {1, 1,
            [function](const Numbers& x) { return Number::apply([&](Real y, Real) { return function(y); }, x[0]); }};
}

/// A wide range of angles may happen to have like values at its ends.
Function periodic(Real (*function)(Real)) {
    return {1, 1, [function](const Numbers& x) {
                if (x[0].error() > 1e-3L)
                    fail("The angle is too large.");
                return inexact(function).apply(x);
            }};
}

Number magnitudeOf(const Number& number) {
    return number < 0 ? number * -1 : number;
}

/// Halves go away from zero, as at school.
Number rounded(const Numbers& x) {
    const Number scale = power(10, x.size() > 1 ? Fraction(x[1].whole("The second argument of round")) : 0);
    return floorOf(magnitudeOf(x[0]) * scale + Fraction(1, 2)) / scale * (x[0] < 0 ? -1 : 1);
}

/// The product of `count` numbers from `top` down, over the factorial of `count` if it `chooses`.
Number fallingProduct(const Integer& top, const Integer& count, bool chooses) {
    if (top < 0 || count < 0)
        fail("Factorials and combinations need numbers that are not negative.");
    if (count > top)
        return 0;
    Integer product = 1;
    for (int done = 0; done < (chooses ? std::min(count, top - count) : count); ++done) {
        product = product * (top - done) / (chooses ? done + 1 : 1);
        if (msb(product) > 4 * Number::mostDigits)
            break;
    }
    return Fraction(product);
}

Function counting(bool chooses) {
    return {2, 2, [chooses](const Numbers& x) {
                return fallingProduct(x[0].whole("Counting"), x[1].whole("Counting"), chooses);
            }};
}

Function commonOf(bool isMultiple) {
    return {2, any, [isMultiple](const Numbers& x) {
                Number result = isMultiple ? 1 : 0;
                for (const Number& number : x) {
                    const Integer left = result.whole("gcd or lcm");
                    const Integer right = number.whole("gcd or lcm");
                    result = Fraction(abs(isMultiple ? lcm(left, right) : gcd(left, right)));
                }
                return result;
            }};
}

Number sumOf(const Numbers& x) {
    return std::accumulate(x.begin(), x.end(), Number(0));
}

Number logarithm(const Numbers& x) {
    const auto natural = [](const Number& number) { return inexact(logl).apply({number}); };
    return x.size() == 1 ? natural(x[0]) : natural(x[0]) / natural(x[1]);
}

const std::map<std::string, Function>& functions() {
    static const std::map<std::string, Function> all{
        {"sqrt", {1, 1, [](const Numbers& x) { return power(x[0], Fraction(1, 2)); }}},
        {"cbrt", {1, 1, [](const Numbers& x) { return power(x[0], Fraction(1, 3)); }}},
        {"root", {2, 2, [](const Numbers& x) { return power(x[0], 1 / x[1]); }}},
        {"pow", {2, 2, [](const Numbers& x) { return power(x[0], x[1]); }}},
        {"abs", {1, 1, [](const Numbers& x) { return magnitudeOf(x[0]); }}},
        {"floor", {1, 1, [](const Numbers& x) { return floorOf(x[0]); }}},
        {"ceil", {1, 1, [](const Numbers& x) { return floorOf(x[0] * -1) * -1; }}},
        {"round", {1, 2, rounded}},
        {"mod", {2, 2, [](const Numbers& x) { return x[0] - x[1] * floorOf(x[0] / x[1]); }}},
        {"min", {1, any, [](const Numbers& x) { return *std::min_element(x.begin(), x.end()); }}},
        {"max", {1, any, [](const Numbers& x) { return *std::max_element(x.begin(), x.end()); }}},
        {"sum", {1, any, sumOf}},
        {"mean", {1, any, [](const Numbers& x) { return sumOf(x) / static_cast<int>(x.size()); }}},
        {"gcd", commonOf(false)},
        {"lcm", commonOf(true)},
        {"factorial", {1, 1, [](const Numbers& x) { return counting(false).apply({x[0], x[0]}); }}},
        {"comb", counting(true)},
        {"perm", counting(false)},
        {"exp", inexact(expl)},
        {"ln", inexact(logl)},
        {"log", {1, 2, logarithm}},
        {"log2", inexact(log2l)},
        {"log10", inexact(log10l)},
        {"sin", periodic(sinl)},
        {"cos", periodic(cosl)},
        {"tan", periodic(tanl)},
        {"asin", inexact(asinl)},
        {"acos", inexact(acosl)},
        {"atan", inexact(atanl)},
    };
    return all;
}

} // namespace

bool takesSeveral(const std::string& function) {
    const auto found = functions().find(function);
    return found != functions().end() && found->second.most > 1;
}

Number callFunction(const std::string& name, const std::vector<Number>& arguments) {
    const auto found = functions().find(name);
    if (found == functions().end()) {
        std::string known;
        for (const auto& function : functions())
            known += ", " + function.first;
        fail("\"{}\" is unknown. Use only numbers, operators, pi, e{}.", name, known);
    }
    if (arguments.size() < found->second.least || arguments.size() > found->second.most)
        fail("{} cannot take {} argument{}.", name, arguments.size(), arguments.size() == 1 ? "" : "s");
    return found->second.apply(arguments);
}

} // namespace parlor::app::arithmetic
