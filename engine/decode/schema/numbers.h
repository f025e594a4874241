#pragma once

#include "engine/decode/grammar.h"

#include <cstdint>
#include <optional>

namespace parlor::schema {

struct Bound {
    long double value = 0; ///< Wide enough for any 64-bit integer.
    bool isExclusive = false;
};

/// The JSON numbers between two bounds. Their digits are limited, so that a model cannot write one for ever, and only a
/// number without bounds may have an exponent.
Grammar::Rule numberRule(Grammar& grammar, std::optional<Bound> low, std::optional<Bound> high, bool isInteger);

inline constexpr std::uint64_t largestDivisor = 1'000'000'000'000'000'000;

/// Those of the integers that are multiples. It takes a rule for each remainder that can occur at each digit.
Grammar::Rule multiplesRule(Grammar& grammar, std::optional<Bound> low, std::optional<Bound> high,
                            std::uint64_t divisor);

} // namespace parlor::schema
