#include "engine/text/jinja/operators.h"

#include "engine/base/fail.h"
#include "engine/text/jinja/budget.h"
#include "engine/text/jinja/builtins.h"
#include "engine/text/jinja/printing.h"
#include "engine/text/jinja/strings.h"

#include <algorithm>
#include <cmath>
#include <list>

namespace parlor::jinja {
namespace {

using Integer = std::int64_t;

/// Sums of two such integers cannot overflow.
void requireSmall(double magnitude) {
    if (std::abs(magnitude) >= 0x1p62)
        fail("integers of more than 62 bits are not supported");
}

double calculate(Operator operation, double left, double right) {
    switch (operation) {
    case Operator::Add:
        return left + right;
    case Operator::Subtract:
        return left - right;
    case Operator::Multiply:
        return left * right;
    case Operator::Power:
        return std::pow(left, right);
    default:
        break;
    }
    if (right == 0)
        fail("division by zero");
    if (operation == Operator::Divide)
        return left / right;
    double rest = std::fmod(left, right);
    if (rest != 0 && (rest < 0) != (right < 0))
        rest += right;
    return operation == Operator::Modulo ? std::copysign(rest, right) : std::round((left - rest) / right);
}

Integer calculate(Operator operation, Integer left, Integer right) {
    switch (operation) {
    case Operator::Add:
        return left + right;
    case Operator::Subtract:
        return left - right;
    case Operator::Multiply:
        return left * right;
    case Operator::Power: {
        Integer power = 1;
        for (Budget::spend(right); right > 0; --right)
            power *= left;
        return power;
    }
    default:
        break;
    }
    const bool roundsUp = left % right != 0 && (left < 0) != (right < 0);
    return operation == Operator::Modulo ? left % right + (roundsUp ? right : 0) : left / right - (roundsUp ? 1 : 0);
}

Value arithmetic(Operator operation, const Value& left, const Value& right) {
    if (!left.isNumber() || !right.isNumber())
        fail("{} cannot be combined with {}", left.describe(), right.describe());
    const double result = calculate(operation, left.real(), right.real());
    if (!left.isInteger() || !right.isInteger() || operation == Operator::Divide ||
        (operation == Operator::Power && right.integer() < 0))
        return result;
    requireSmall(result);
    requireSmall(left.real());
    return calculate(operation, left.integer(), right.integer());
}

Value add(const Value& left, const Value& right) {
    if (left.isString() && right.isString()) {
        Text sum;
        const bool isMarkup = left.isMarkup() || right.isMarkup();
        for (const Value* part : {&left, &right})
            isMarkup && !part->isMarkup() ? sum.append(escapeHtml(part->text())) : sum.append(part->text());
        return isMarkup ? Value::markup(std::move(sum)) : Value(std::move(sum));
    }
    if (left.isList() && right.isList() && left.listKind() == right.listKind()) {
        Items sum = left.items();
        sum.insert(sum.end(), right.items().begin(), right.items().end());
        return {std::move(sum), left.listKind()};
    }
    return arithmetic(Operator::Add, left, right);
}

Value repeat(const Value& part, Integer times) {
    times = part.isTrue() ? std::max<Integer>(times, 0) : 0;
    if (part.isString()) {
        Budget::allowItems(times, part.text().size());
        Text whole;
        for (; times > 0; --times)
            whole.append(part.text());
        return whole;
    }
    Budget::allowItems(times, part.items().size() * sizeof(Value));
    Items whole;
    for (Budget::spend(times); times > 0; --times)
        whole.insert(whole.end(), part.items().begin(), part.items().end());
    return {std::move(whole), part.listKind()};
}

bool contains(const Value& whole, const Value& part) {
    if (whole.isString())
        return find(whole.view(), part.view()) != std::string_view::npos;
    if (whole.isDict())
        return lookUp(whole.entries(), part) != nullptr;
    const Value list = iterate(whole);
    return std::ranges::any_of(list.items(), [&](const Value& item) { return equal(item, part); });
}

/// What a key or an attribute's name finds besides an entry.
std::optional<Value> findAttribute(const Value& value, std::string_view name) {
    if (value.isUndefined())
        fail("'{}' cannot be read from {}", name, value.describe());
    return value.object() ? value.object()->attribute(name) : findMethod(value, name);
}

Value character(const Text& text, std::size_t offset) {
    return text.slice(offset, offset + characterAt(text.view(), offset).size());
}

} // namespace

Value apply(Operator operation, const Value& left, const Value& right) {
    switch (operation) {
    case Operator::Add:
        return add(left, right);
    case Operator::Concatenate: {
        Text text = toText(left);
        print(text, right);
        return text;
    }
    case Operator::Multiply:
        if (left.isString() || left.isList())
            return repeat(left, right.integer());
        if (right.isString() || right.isList())
            return repeat(right, left.integer());
        break;
    case Operator::Modulo:
        if (left.isString())
            return formatPercent(left.text(), right);
        break;
    case Operator::Equal:
        return equal(left, right);
    case Operator::NotEqual:
        return !equal(left, right);
    case Operator::Less:
        return std::is_lt(compare(left, right));
    case Operator::LessOrEqual:
        return std::is_lteq(compare(left, right));
    case Operator::Greater:
        return std::is_gt(compare(left, right));
    case Operator::GreaterOrEqual:
        return std::is_gteq(compare(left, right));
    case Operator::In:
        return contains(right, left);
    case Operator::NotIn:
        return !contains(right, left);
    default:
        break;
    }
    return arithmetic(operation, left, right);
}

bool equal(const Value& left, const Value& right) {
    Budget::spend(1);
    if (left.isNumber() && right.isNumber())
        return std::is_eq(compare(left, right));
    if (left.type() != right.type())
        return false;
    switch (left.type()) {
    case Value::Type::String:
        return left.text().size() == right.text().size() && std::is_eq(compare(left, right));
    case Value::Type::List:
        return left.listKind() == right.listKind() && std::ranges::equal(left.items(), right.items(), equal);
    case Value::Type::Dict:
        return left.entries().size() == right.entries().size() &&
               std::ranges::all_of(left.entries(), [&](const auto& entry) {
                   const Value* other = lookUp(right.entries(), entry.first);
                   return other && equal(entry.second, *other);
               });
    default:
        return left.object() == right.object();
    }
}

std::partial_ordering compare(const Value& left, const Value& right) {
    Budget::spend(1);
    if (left.isInteger() && right.isInteger())
        return left.integer() <=> right.integer();
    if (left.isNumber() && right.isNumber())
        return left.real() <=> right.real();
    if (left.isString() && right.isString()) {
        Budget::spend(std::min(left.text().size(), right.text().size()) / Budget::bytesPerStep);
        return left.view() <=> right.view();
    }
    if (!left.isList() || !right.isList())
        fail("{} cannot be compared with {}", left.describe(), right.describe());
    const auto [first, second] = std::ranges::mismatch(left.items(), right.items(), equal);
    if (first == left.items().end() || second == right.items().end())
        return left.items().size() <=> right.items().size();
    return compare(*first, *second);
}

std::size_t length(const Value& value) {
    if (value.isString())
        return countCharacters(value.view());
    return value.isDict() ? value.entries().size() : iterate(value).items().size();
}

Value iterate(const Value& value) {
    if (value.isList())
        return value;
    Items items;
    if (value.isString()) {
        for (std::size_t at = 0; at < value.text().size(); at += items.back().text().size())
            items.push_back(character(value.text(), at));
    } else if (value.isDict()) {
        for (const auto& entry : value.entries())
            items.push_back(entry.first);
    } else if (!value.isUndefined()) {
        value.failAs("a list, a string or a mapping");
    }
    return items;
}

const Value* lookUp(const Entries& entries, const Value& key) {
    const auto found = std::ranges::find_if(entries, [&](const auto& entry) { return equal(entry.first, key); });
    return found == entries.end() ? nullptr : &found->second;
}

const Value* lookUp(const Entries& entries, std::string_view key) {
    Budget::spendOnBytes(entries.size() * key.size());
    for (const auto& [name, value] : entries)
        if (name.isString() && name.view() == key)
            return &value;
    return nullptr;
}

void assign(Entries& entries, const Value& key, Value value) {
    const auto found = std::ranges::find_if(entries, [&](const auto& entry) { return equal(entry.first, key); });
    if (found == entries.end())
        entries.emplace_back(key, std::move(value));
    else
        found->second = std::move(value);
}

Entries sortedByKey(const Entries& entries, bool isReversed) {
    // std::list::sort() stays within bounds even where a NaN breaks the order.
    std::list<Entries::value_type> sorted(entries.begin(), entries.end());
    sorted.sort([&](const auto& a, const auto& b) {
        return !equal(a.first, b.first) &&
               std::is_lt(isReversed ? compare(b.first, a.first) : compare(a.first, b.first));
    });
    return {sorted.begin(), sorted.end()};
}

Value getAttribute(const Value& value, std::string_view name) {
    if (auto found = findAttribute(value, name))
        return std::move(*found);
    const Value* entry = value.isDict() ? lookUp(value.entries(), name) : nullptr;
    return entry ? *entry : Value::undefined(name);
}

Value getItem(const Value& value, const Value& key) {
    if (const Value* entry = value.isDict() ? lookUp(value.entries(), key) : nullptr)
        return *entry;
    if (key.isString())
        return findAttribute(value, key.view()).value_or(Value::undefined("entry"));
    if (value.isUndefined())
        fail("{} has no items", value.describe());
    if (key.isInteger() && (value.isList() || value.isString())) {
        const auto size = static_cast<Integer>(length(value));
        const Integer index = key.integer() + (key.integer() < 0 ? size : 0);
        if (index >= 0 && index < size)
            return value.isList() ? value.items()[index]
                                  : character(value.text(), offsetOfCharacter(value.view(), index));
    }
    return Value::undefined("item");
}

Value getSlice(const Value& value, const Value& start, const Value& stop, const Value& step) {
    if (!value.isString() && !value.isList())
        value.failAs("a string or a list to slice");
    const auto size = static_cast<Integer>(length(value));
    const Integer stride = step.isSet() ? std::clamp(step.integer(), -size - 1, size + 1) : 1;
    if (stride == 0)
        fail("a slice's step cannot be zero");
    const Integer lowest = stride > 0 ? 0 : -1;
    const Integer highest = lowest + size;
    const auto resolve = [&](const Value& index, Integer fallback) {
        if (!index.isSet())
            return fallback;
        return std::clamp(index.integer() + (index.integer() < 0 ? size : 0), lowest, highest);
    };
    const Integer first = resolve(start, stride > 0 ? lowest : highest);
    const Integer end = resolve(stop, stride > 0 ? highest : lowest);

    if (value.isString() && stride == 1)
        return value.text().slice(offsetOfCharacter(value.view(), first),
                                  offsetOfCharacter(value.view(), std::max(first, end)));
    const Value all = iterate(value);
    Items chosen;
    for (Integer index = first; stride > 0 ? index < end : index > end; index += stride)
        chosen.push_back(all.items()[index]);
    if (value.isString())
        return join(chosen, Text());
    return {std::move(chosen), value.listKind()};
}

} // namespace parlor::jinja
