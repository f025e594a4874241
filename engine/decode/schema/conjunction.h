#pragma once

#include "engine/decode/schema/numbers.h"

#include <nlohmann/json_fwd.hpp>

#include <span>
#include <string>

namespace parlor::schema {

using Json = nlohmann::ordered_json;

/// JSON's types, as bits. A number is an integer or a fraction.
enum Types : unsigned {
    Null = 1,
    Boolean = 2,
    Integer = 4,
    Fraction = 8,
    String = 16,
    Array = 32,
    Object = 64,
    AnyType = 127
};

unsigned typeOf(const Json& value);

/// The most work that comparing or writing a value takes.
std::size_t weightOf(const Json& value);

/// Throws the Error that refuses a schema for one of its keywords.
[[noreturn]] void refuseKeyword(std::string_view keyword, std::string_view reason);

/// Schemas that one value must all fit: a schema with those of its `$ref` and `allOf`, and with the branches taken of
/// its `anyOf`. It reads their keywords as if they were one schema's, and refuses a keyword of the wrong type.
class Conjunction {
public:
    /// `root` is the document that references point into. With no schema added, anything fits. All that is read
    /// counts as work of `grammar`.
    Conjunction(const Json& root, Grammar& grammar) : root_(&root), grammar_(&grammar) {}

    void add(const Json& schema, int depth = 0);

    /// Equal for equal conjunctions.
    std::vector<const Json*> identity() const;

    /// Each value that the schemas give a keyword, which must be of one of the types.
    std::vector<const Json*> all(const char* keyword, unsigned types = AnyType) const;
    bool has(const char* keyword) const { return !all(keyword).empty(); }

    /// The branches of an `anyOf` or a `oneOf` of which none has been taken; null if there are none.
    const Json* openBranches(const char* keyword) const;
    Conjunction taking(const Json& branches, const Json& branch) const;

    unsigned types() const;
    /// What `enum`, `const` and `type` leave, if one of the first two is there.
    std::optional<std::vector<const Json*>> values() const;

    /// The strictest of the counts that a keyword such as `minItems` or `maxItems` gives.
    int least(const char* keyword) const;
    int most(const char* keyword) const;

    std::optional<Bound> lowerBound() const { return bound("minimum", "exclusiveMinimum", 1); }
    std::optional<Bound> upperBound() const { return bound("maximum", "exclusiveMaximum", -1); }
    /// What a number must be a multiple of. Empty if `multipleOf` gives what is no positive integer, or is too large.
    std::optional<std::uint64_t> divisor() const;

    /// Those of `properties` in their order, then any others that are required.
    std::vector<std::string> propertyNames() const;
    bool requiresProperty(const std::string& name) const;
    /// What a property must fit. Without a name, one that no schema names.
    Conjunction property(const std::optional<std::string>& name) const;

    /// How many of an array's first items have schemas of their own.
    std::size_t prefixLength() const;
    Conjunction item(std::size_t index) const;

    /// What the schemas under a keyword such as `propertyNames` ask for.
    Conjunction under(const char* keyword) const;

    /// True only if no value can fit both, as their types, their values or a required property's show.
    bool excludes(const Conjunction& other, bool looksInside = true) const;

private:
    std::optional<Bound> bound(const char* inclusive, const char* exclusive, int direction) const;

    const Json* member(const Json& schema, std::string_view name) const;
    const Json* prefixOf(const Json& schema) const;
    const Json& resolve(const Json& reference) const;
    bool holdsEqual(const std::vector<const Json*>& values, const Json& value) const;

    const Json* root_;
    Grammar* grammar_;
    std::vector<const Json*> schemas_;
    std::vector<const Json*> taken_;
};

} // namespace parlor::schema
