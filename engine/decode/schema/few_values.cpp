#include "engine/decode/schema/few_values.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace parlor::schema {
namespace {

/// Unlike ==, it disregards the order of an object's members.
bool isSameValue(const Json& one, const Json& other, Grammar& grammar) {
    grammar.spend(one.is_structured() ? 1 : weightOf(one));
    if (!one.is_structured())
        return one == other;
    if (one.type() != other.type() || one.size() != other.size())
        return false;
    std::ptrdiff_t index = 0;
    for (auto item = one.begin(); item != one.end(); ++item, ++index) {
        grammar.spend(one.is_object() ? other.size() * (1 + item.key().size() / 16) : 0);
        const auto twin = one.is_object() ? other.find(item.key()) : other.begin() + index;
        if (twin == other.end() || !isSameValue(*item, *twin, grammar))
            return false;
    }
    return true;
}

/// Each of its functions returns false once the values prove to be too many.
class ValueCollector {
public:
    ValueCollector(const ListedValues& fitting, Grammar& grammar) : fitting_(fitting), grammar_(grammar) {}

    bool addAll(const Conjunction& schema) {
        for (const char* keyword : {"anyOf", "oneOf"})
            if (const Json* branches = schema.openBranches(keyword))
                return std::all_of(branches->begin(), branches->end(),
                                   [&](const Json& branch) { return addAll(schema.taking(*branches, branch)); });
        if (const auto listed = schema.values())
            return std::ranges::all_of(fitting_(schema, *listed), [&](const Json* value) { return add(*value); });
        const unsigned types = schema.types();
        const bool hasFractions = (types & Fraction) != 0 && !(schema.has("multipleOf") && schema.divisor());
        if (hasFractions || (types & (String | Array | Object)) != 0)
            return false;
        for (const Json& word : {Json(), Json(true), Json(false)})
            if ((types & typeOf(word)) != 0 && !add(word))
                return false;
        return (types & Integer) == 0 || addIntegers(schema);
    }

    std::vector<Json> values;

private:
    bool addIntegers(const Conjunction& schema) {
        constexpr long double farthest = 1e18L;
        const auto low = schema.lowerBound();
        const auto high = schema.upperBound();
        if (!low || !high || std::abs(low->value) > farthest || std::abs(high->value) > farthest)
            return false;
        const auto least =
            static_cast<std::int64_t>(low->isExclusive ? std::floor(low->value) + 1 : std::ceil(low->value));
        const auto most =
            static_cast<std::int64_t>(high->isExclusive ? std::ceil(high->value) - 1 : std::floor(high->value));
        const auto step = static_cast<std::int64_t>(schema.divisor().value_or(1));
        for (std::int64_t number = least + (step - least % step) % step; number <= most; number += step)
            if (!add(number))
                return false;
        return true;
    }

    bool add(const Json& value) {
        // Comparing two values takes several times as long as the grammar's unit of work.
        grammar_.spend(8 * values.size());
        if (std::ranges::none_of(values, [&](const Json& known) { return isSameValue(value, known, grammar_); }))
            values.push_back(value);
        return values.size() <= Grammar::mostDistinct;
    }

    const ListedValues& fitting_;
    Grammar& grammar_;
};

} // namespace

std::optional<std::vector<Json>> fewValuesOf(const Conjunction& schema, const ListedValues& fitting, Grammar& grammar) {
    ValueCollector collector(fitting, grammar);
    if (!collector.addAll(schema))
        return std::nullopt;
    return std::move(collector.values);
}

} // namespace parlor::schema
