#pragma once

#include "engine/text/jinja/value.h"

#include <compare>

// Python's operators, with Jinja's rules for undefined values.
namespace parlor::jinja {

enum class Operator {
    Add,
    Subtract,
    Concatenate,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
};

Value apply(Operator operation, const Value& left, const Value& right);

bool equal(const Value& left, const Value& right);
std::partial_ordering compare(const Value& left, const Value& right);

std::size_t length(const Value& value);

/// A list of what a loop over the value visits.
Value iterate(const Value& value);

/// Null if there is no such key.
const Value* lookUp(const Entries& entries, const Value& key);
const Value* lookUp(const Entries& entries, std::string_view key);
void assign(Entries& entries, const Value& key, Value value);

/// A stable sort.
Entries sortedByKey(const Entries& entries, bool isReversed = false);

/// `value.name`, which prefers a method to an entry. The name must outlive the result.
Value getAttribute(const Value& value, std::string_view name);

/// `value[key]`, which prefers an entry to a method.
Value getItem(const Value& value, const Value& key);

Value getSlice(const Value& value, const Value& start, const Value& stop, const Value& step);

} // namespace parlor::jinja
