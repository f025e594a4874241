#include "engine/decode/schema/conjunction.h"

#include "engine/base/fail.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace parlor::schema {
namespace {

constexpr int longestChain = 64;
constexpr std::size_t mostConjoined = 256;
constexpr std::size_t allocationWork = 8;

bool holds(const auto& range, const auto& value) {
    return std::find(range.begin(), range.end(), value) != range.end();
}

std::size_t weightOfText(std::string_view text) {
    return 1 + text.size() / 16;
}

unsigned typesNamed(const Json& name) {
    static constexpr std::pair<const char*, unsigned> names[] = {
        {"null", Null},     {"boolean", Boolean}, {"integer", Integer}, {"number", Integer | Fraction},
        {"string", String}, {"array", Array},     {"object", Object}};
    for (const auto& [known, types] : names)
        if (name.is_string() && name.get_ref<const std::string&>() == known)
            return types;
    refuseKeyword("type", fmt::format("{} is not a type", name.dump()));
}

int countOf(const char* keyword, const Json& count) {
    if (count.get<double>() < 0)
        refuseKeyword(keyword, "it is negative");
    return static_cast<int>(std::min<double>(count.get<double>(), Grammar::unbounded - 1));
}

} // namespace

unsigned typeOf(const Json& value) {
    if (value.is_number())
        return std::trunc(value.get<double>()) == value.get<double>() ? Integer : Fraction;
    return value.is_null()      ? Null
           : value.is_boolean() ? Boolean
           : value.is_string()  ? String
           : value.is_array()   ? Array
                                : Object;
}

std::size_t weightOf(const Json& value) {
    if (!value.is_structured())
        return value.is_string() ? weightOfText(value.get_ref<const std::string&>()) : 1;
    std::size_t weight = 1;
    for (auto item = value.begin(); item != value.end(); ++item)
        weight += weightOf(*item) + (value.is_object() ? weightOfText(item.key()) : 0);
    return weight;
}

void refuseKeyword(std::string_view keyword, std::string_view reason) {
    fail("The schema's \"{}\" cannot be enforced: {}.", keyword, reason);
}

const Json* Conjunction::member(const Json& schema, std::string_view name) const {
    grammar_->spend((1 + schema.size()) * weightOfText(name));
    const auto found = schema.find(name);
    return found != schema.end() ? &*found : nullptr;
}

/// Before draft 2020-12, `items` as a list did the job of `prefixItems`.
const Json* Conjunction::prefixOf(const Json& schema) const {
    for (const char* keyword : {"prefixItems", "items"})
        if (const Json* prefix = member(schema, keyword); prefix != nullptr && prefix->is_array())
            return prefix;
    return nullptr;
}

const Json& Conjunction::resolve(const Json& reference) const try {
    const auto& text = reference.get_ref<const std::string&>();
    if (!text.starts_with('#'))
        refuseKeyword("$ref", fmt::format("{:.200} is outside the schema", reference.dump()));
    // Each step of the path searches an object's members.
    grammar_->spend(text.size() + 250 * std::ranges::count(text, '/'));
    return root_->at(Json::json_pointer(text.substr(1)));
} catch (const Json::exception&) {
    refuseKeyword("$ref", fmt::format("{:.200} points at nothing", reference.dump()));
}

bool Conjunction::holdsEqual(const std::vector<const Json*>& values, const Json& value) const {
    grammar_->spend((1 + values.size()) * weightOf(value));
    return std::ranges::any_of(values, [&](const Json* other) { return *other == value; });
}

void Conjunction::add(const Json& schema, int depth) {
    if (!schema.is_object() && !schema.is_boolean())
        fail("A schema must be an object, and {:.40} is not one.", schema.dump());
    if (depth > longestChain || schemas_.size() > mostConjoined)
        fail("The schema combines too many others.");
    grammar_->spend(allocationWork + schemas_.size());
    if (holds(schemas_, &schema))
        return;
    schemas_.push_back(&schema);
    if (const Json* reference = member(schema, "$ref"))
        add(resolve(*reference), depth + 1);
    if (const Json* others = member(schema, "allOf"))
        for (const Json& other : *others)
            add(other, depth + 1);
}

std::vector<const Json*> Conjunction::identity() const {
    std::vector<const Json*> parts = schemas_;
    parts.insert(parts.end(), taken_.begin(), taken_.end());
    return parts;
}

std::vector<const Json*> Conjunction::all(const char* keyword, unsigned types) const {
    std::vector<const Json*> values;
    for (const Json* schema : schemas_) {
        const Json* value = member(*schema, keyword);
        if (value != nullptr && (typeOf(*value) & types) == 0)
            refuseKeyword(keyword, fmt::format("{:.40} is not of the type that it takes", value->dump()));
        if (value != nullptr)
            values.push_back(value);
    }
    return values;
}

const Json* Conjunction::openBranches(const char* keyword) const {
    for (const Json* branches : all(keyword, Array))
        if (!holds(taken_, branches))
            return branches;
    return nullptr;
}

Conjunction Conjunction::taking(const Json& branches, const Json& branch) const {
    Conjunction narrower = *this;
    narrower.taken_.push_back(&branches);
    narrower.add(branch);
    return narrower;
}

unsigned Conjunction::types() const {
    unsigned common = std::ranges::any_of(schemas_, [](const Json* schema) { return *schema == false; }) ? 0U : AnyType;
    for (const Json* names : all("type", String | Array)) {
        grammar_->spend(allocationWork * names->size());
        unsigned named = 0;
        for (const Json& name : *names)
            named |= typesNamed(name);
        common &= named;
    }
    return common;
}

std::optional<std::vector<const Json*>> Conjunction::values() const {
    std::optional<std::vector<const Json*>> common;
    const unsigned allowed = types();
    const auto narrow = [&](std::vector<const Json*> values) {
        std::erase_if(values, [&](const Json* value) {
            return (typeOf(*value) & allowed) == 0 || (common && !holdsEqual(*common, *value));
        });
        common = std::move(values);
    };
    for (const Json* value : all("const"))
        narrow({value});
    for (const Json* list : all("enum", Array)) {
        grammar_->spend(2 * list->size());
        std::vector<const Json*> values;
        for (const Json& value : *list)
            values.push_back(&value);
        narrow(std::move(values));
    }
    return common;
}

int Conjunction::least(const char* keyword) const {
    int strictest = 0;
    for (const Json* count : all(keyword, Integer))
        strictest = std::max(strictest, countOf(keyword, *count));
    return strictest;
}

int Conjunction::most(const char* keyword) const {
    int strictest = Grammar::unbounded;
    for (const Json* count : all(keyword, Integer))
        strictest = std::min(strictest, countOf(keyword, *count));
    return strictest;
}

std::optional<Bound> Conjunction::bound(const char* inclusive, const char* exclusive, int direction) const {
    std::optional<Bound> strictest;
    for (const char* keyword : {inclusive, exclusive})
        for (const Json* number : all(keyword, Integer | Fraction))
            if (const auto value = number->get<long double>();
                !strictest || direction * value >= direction * strictest->value)
                strictest = {value, keyword == exclusive};
    return strictest;
}

std::optional<std::uint64_t> Conjunction::divisor() const {
    std::uint64_t common = 1;
    for (const Json* given : all("multipleOf")) {
        const long double value = typeOf(*given) == Integer ? given->get<long double>() : 0;
        if (value < 1 || value > static_cast<long double>(largestDivisor))
            return std::nullopt;
        const auto whole = static_cast<std::uint64_t>(value);
        const std::uint64_t factor = whole / std::gcd(common, whole);
        if (factor > largestDivisor / common)
            return std::nullopt;
        common *= factor;
    }
    return common;
}

std::vector<std::string> Conjunction::propertyNames() const {
    std::vector<std::string> names;
    std::set<std::string_view> known;
    const auto include = [&](const std::string& name) {
        grammar_->spend(4 * allocationWork + name.size());
        if (known.insert(name).second)
            names.push_back(name);
    };
    for (const Json* properties : all("properties", Object))
        for (auto property = properties->begin(); property != properties->end(); ++property)
            include(property.key());
    for (const Json* required : all("required", Array)) {
        for (const Json& name : *required) {
            if (!name.is_string() || names.size() > 10'000)
                refuseKeyword("required", "it must list at most 10,000 names");
            include(name.get_ref<const std::string&>());
        }
    }
    return names;
}

bool Conjunction::requiresProperty(const std::string& name) const {
    const Json wanted = name;
    return std::ranges::any_of(all("required", Array), [&](const Json* names) {
        grammar_->spend((1 + names->size()) * weightOfText(name));
        return holds(*names, wanted);
    });
}

Conjunction Conjunction::property(const std::optional<std::string>& name) const {
    Conjunction result(*root_, *grammar_);
    for (const Json* schema : schemas_) {
        const Json* properties = member(*schema, "properties");
        const Json* own = name && properties != nullptr ? member(*properties, *name) : nullptr;
        if (const Json* applying = own != nullptr ? own : member(*schema, "additionalProperties"))
            result.add(*applying);
    }
    return result;
}

std::size_t Conjunction::prefixLength() const {
    std::size_t length = 0;
    for (const Json* schema : schemas_)
        if (const Json* prefix = prefixOf(*schema))
            length = std::max(length, prefix->size());
    return length;
}

Conjunction Conjunction::item(std::size_t index) const {
    Conjunction result(*root_, *grammar_);
    for (const Json* schema : schemas_) {
        const Json* prefix = prefixOf(*schema);
        const Json* items = member(*schema, "items");
        if (prefix != nullptr && index < prefix->size())
            result.add((*prefix)[index]);
        else if (const Json* rest = items != nullptr && items == prefix ? member(*schema, "additionalItems") : items)
            result.add(*rest);
    }
    return result;
}

Conjunction Conjunction::under(const char* keyword) const {
    Conjunction result(*root_, *grammar_);
    for (const Json* schema : all(keyword))
        result.add(*schema);
    return result;
}

bool Conjunction::excludes(const Conjunction& other, bool looksInside) const {
    const unsigned shared = types() & other.types();
    const auto ours = values();
    const auto theirs = other.values();
    if (ours && theirs)
        return std::ranges::none_of(*ours, [&](const Json* value) { return holdsEqual(*theirs, *value); });
    if (shared != Object || !looksInside)
        return shared == 0;
    const auto differ = [&](const std::string& name) {
        return (requiresProperty(name) || other.requiresProperty(name)) &&
               property(name).excludes(other.property(name), false);
    };
    return std::ranges::any_of(propertyNames(), differ) || std::ranges::any_of(other.propertyNames(), differ);
}

} // namespace parlor::schema
