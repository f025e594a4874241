#include "engine/base/fail.h"
#include "engine/text/jinja/builtins.h"
#include "engine/text/jinja/operators.h"
#include "engine/text/jinja/printing.h"
#include "engine/text/jinja/strings.h"

#include <map>

namespace parlor::jinja {
namespace {

using Type = Value::Type;

bool leavesRemainder(const Value& value, const Value& divisor, std::size_t remainder) {
    return equal(apply(Operator::Modulo, value, divisor), Value::number(remainder));
}

bool isAllIn(const Value& value, Case wanted, Case other) {
    const Text text = toText(value);
    return changeCase(text, wanted).view() == text.view() && changeCase(text, other).view() != text.view();
}

bool isIterable(const Value& value) {
    return value.isUndefined() || value.isString() || value.isList() || value.isDict();
}

bool isSequence(const Value& value) {
    return isIterable(value) &&
           !(value.isList() && (value.listKind() == ListKind::Generator || value.listKind() == ListKind::View));
}

const std::map<std::string_view, bool (*)(const Value&)> properties = {
    {"boolean", [](const Value& v) { return v.type() == Type::Boolean; }},
    {"callable", [](const Value& v) { return v.isUndefined() || (v.object() && v.object()->isCallable()); }},
    {"defined", [](const Value& v) { return !v.isUndefined(); }},
    {"escaped", [](const Value& v) { return v.isMarkup(); }},
    {"even", [](const Value& v) { return leavesRemainder(v, Value::number(2), 0); }},
    {"false", [](const Value& v) { return v.type() == Type::Boolean && !v.isTrue(); }},
    {"float", [](const Value& v) { return v.type() == Type::Float; }},
    {"integer", [](const Value& v) { return v.type() == Type::Integer; }},
    {"iterable", isIterable},
    {"lower", [](const Value& v) { return isAllIn(v, Case::Lower, Case::Upper); }},
    {"mapping", [](const Value& v) { return v.isDict(); }},
    {"none", [](const Value& v) { return v.isNone(); }},
    {"number", [](const Value& v) { return v.isNumber(); }},
    {"odd", [](const Value& v) { return leavesRemainder(v, Value::number(2), 1); }},
    {"sequence", isSequence},
    {"string", [](const Value& v) { return v.isString(); }},
    {"true", [](const Value& v) { return v.type() == Type::Boolean && v.isTrue(); }},
    {"undefined", [](const Value& v) { return v.isUndefined(); }},
    {"upper", [](const Value& v) { return isAllIn(v, Case::Upper, Case::Lower); }},
};

const std::map<std::string_view, Operator> comparisons = {
    {"==", Operator::Equal},
    {"eq", Operator::Equal},
    {"equalto", Operator::Equal},
    {"!=", Operator::NotEqual},
    {"ne", Operator::NotEqual},
    {"<", Operator::Less},
    {"lt", Operator::Less},
    {"lessthan", Operator::Less},
    {"<=", Operator::LessOrEqual},
    {"le", Operator::LessOrEqual},
    {">", Operator::Greater},
    {"gt", Operator::Greater},
    {"greaterthan", Operator::Greater},
    {">=", Operator::GreaterOrEqual},
    {"ge", Operator::GreaterOrEqual},
    {"in", Operator::In},
};

bool isSame(const Value& value, const Value& other) {
    if (value.type() != other.type() || value.isUndefined())
        return false;
    if (value.isList())
        return &value.items() == &other.items();
    return value.isDict() ? &value.entries() == &other.entries() : equal(value, other);
}

} // namespace

bool applyTest(const Value& value, const Arguments& arguments) {
    const std::string_view name = arguments.callee;
    if (const auto property = properties.find(name); property != properties.end()) {
        arguments.bind();
        return property->second(value);
    }
    if (const auto comparison = comparisons.find(name); comparison != comparisons.end())
        return apply(comparison->second, value, arguments.bind("other")[0]).isTrue();
    if (name == "divisibleby")
        return leavesRemainder(value, arguments.bind("num")[0], 0);
    if (name == "sameas")
        return isSame(value, arguments.bind("other")[0]);
    fail("the test '{}' is not supported", name);
}

} // namespace parlor::jinja
