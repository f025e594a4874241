#include "engine/base/fail.h"
#include "engine/text/jinja/budget.h"
#include "engine/text/jinja/builtins.h"
#include "engine/text/jinja/json.h"
#include "engine/text/jinja/operators.h"
#include "engine/text/jinja/printing.h"
#include "engine/text/jinja/strings.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

namespace parlor::jinja {
namespace {

using Filter = Value (*)(const Value& value, const Arguments& arguments);

template <typename Number>
std::optional<Number> parseNumber(std::string_view text) {
    Budget::spendOnBytes(text.size());
    text = strip(text, Side::Both);
    text.remove_prefix(text.starts_with('+') ? 1 : 0);
    Number number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<double> toReal(const Value& value) {
    if (value.isString())
        return parseNumber<double>(value.view());
    return value.isNumber() || value.isUndefined() ? std::optional(value.real()) : std::nullopt;
}

Value toFloat(const Value& value, const Arguments& arguments) {
    const auto number = toReal(value);
    return number ? Value(*number) : arguments.bind("default")[0].orElse(0.0);
}

Value toInteger(const Value& value, const Arguments& arguments) {
    const auto [fallback] = arguments.bind("default");
    if (value.isInteger())
        return value.integer();
    if (const auto whole = value.isString() ? parseNumber<std::int64_t>(value.view()) : std::nullopt)
        return *whole;
    const auto number = toReal(value);
    if (!number || !std::isfinite(*number))
        return fallback.orElse(Value::number(0));
    if (std::abs(*number) >= 0x1p62)
        fail("integers of more than 62 bits are not supported");
    return static_cast<std::int64_t>(*number);
}

Value absolute(const Value& value, const Arguments&) {
    return value.real() < 0 ? apply(Operator::Subtract, Value::number(0), value) : value;
}

Value round(const Value& value, const Arguments& arguments) {
    const auto [precision, method] = arguments.bind("precision", "method");
    const std::int64_t digits = precision.isGiven() ? precision.integer() : 0;
    const std::string_view how = method.isGiven() ? method.view() : "common";
    if (digits < 0 || digits > 100 || (how != "common" && how != "floor" && how != "ceil"))
        fail("'round' does not support these arguments");
    if (how == "common")
        return value.isInteger() ? value
                                 : parseNumber<double>(fmt::format("{:.{}f}", value.real(), digits)).value_or(0);
    const double scale = std::pow(10.0, digits);
    return (how == "ceil" ? std::ceil(value.real() * scale) : std::floor(value.real() * scale)) / scale;
}

Value orDefault(const Value& value, const Arguments& arguments) {
    const auto [fallback, boolean] = arguments.bind("default_value", "boolean");
    return value.isUndefined() || (boolean.isTrue() && !value.isTrue()) ? fallback.orElse(Text()) : value;
}

// Strings

Value toString(const Value& value, const Arguments& = {}) {
    return value.isString() ? value : toText(value);
}

template <Case wanted>
Value caseFilter(const Value& value, const Arguments& arguments) {
    arguments.bind();
    return changeCase(toString(value).text(), wanted);
}

Value trim(const Value& value, const Arguments& arguments) {
    const auto [characters] = arguments.bind("chars");
    return strip(toString(value).text(), Side::Both,
                 characters.isSet() ? std::optional(characters.view()) : std::nullopt);
}

Value replaceAll(const Value& value, const Arguments& arguments) {
    const auto [old, replacement, limit] = arguments.bind("old", "new", "count");
    return replace(toString(value).text(), toText(old).view(), toText(replacement),
                   limit.isSet() ? limit.integer() : -1);
}

Value indent(const Value& value, const Arguments& arguments) {
    const auto [width, first, blank] = arguments.bind("width", "first", "blank");
    const Value margin =
        width.isString() ? width : apply(Operator::Multiply, Text(" "), width.orElse(Value::number(4)));
    const std::vector<Text> lines = splitLines(Text(value.text()).append("\n"), false);
    Text out;
    for (const Text& line : lines) {
        const bool isFirst = &line == lines.data();
        out.append(isFirst ? "" : "\n");
        if (isFirst ? first.isTrue() : blank.isTrue() || !line.empty())
            out.append(margin.text());
        out.append(line);
    }
    return out;
}

Value escape(const Value& value, const Arguments&) {
    return value.isMarkup() ? value : Value::markup(escapeHtml(toText(value)));
}

Value format(const Value& value, const Arguments& arguments) {
    return formatPercent(toText(value), {arguments.positional, ListKind::Tuple});
}

// Lists

/// Follows a path such as "function.name" or "calls.0"; without one, gives the item itself.
Value follow(Value item, const Value& path) {
    if (!path.isString())
        return path.isSet() ? getItem(item, path) : item;
    for (Text& step : split(path.text(), ".", -1, Side::Left)) {
        const auto index = parseNumber<std::int64_t>(step.view());
        item = getItem(item, index ? Value(*index) : Value(std::move(step)));
    }
    return item;
}

Items followEach(const Value& list, const Value& path) {
    Items items = iterate(list).items();
    Budget::spend(items.size());
    for (Value& item : items)
        item = follow(item, path);
    return items;
}

/// Each item, after the key by which it is sorted.
Entries withKeys(const Value& value, const Value& path, const Value& caseSensitive) {
    const Value list = iterate(value);
    Entries keyed;
    for (const Value& item : list.items()) {
        const Value key = follow(item, path);
        keyed.emplace_back(key.isString() && !caseSensitive.isTrue() ? changeCase(key.text(), Case::Lower) : key, item);
    }
    return keyed;
}

Value sortByKey(const Entries& keyed, bool isReversed) {
    Items items;
    for (auto& entry : sortedByKey(keyed, isReversed))
        items.push_back(std::move(entry.second));
    return items;
}

Value sort(const Value& value, const Arguments& arguments) {
    const auto [reverse, caseSensitive, path] = arguments.bind("reverse", "case_sensitive", "attribute");
    if (path.isString() && path.view().find(',') != std::string_view::npos)
        fail("'sort' by several attributes is not supported");
    return sortByKey(withKeys(value, path, caseSensitive), reverse.isTrue());
}

Value pairsOf(const Value& mapping) {
    Items pairs;
    for (const auto& [key, value] : mapping.entries())
        pairs.emplace_back(Items{key, value}, ListKind::Tuple);
    return {std::move(pairs), ListKind::Generator};
}

Value sortMapping(const Value& value, const Arguments& arguments) {
    const auto [caseSensitive, by, reverse] = arguments.bind("case_sensitive", "by", "reverse");
    const Value position = Value::number(by.isGiven() && by.view() == "value" ? 1 : 0);
    return sortByKey(withKeys(pairsOf(value), position, caseSensitive), reverse.isTrue());
}

Value unique(const Value& value, const Arguments& arguments) {
    const auto [caseSensitive, path] = arguments.bind("case_sensitive", "attribute");
    Entries seen;
    Items items;
    for (const auto& entry : withKeys(value, path, caseSensitive)) {
        if (!lookUp(seen, entry.first)) {
            seen.push_back(entry);
            items.push_back(entry.second);
        }
    }
    return {std::move(items), ListKind::Generator};
}

template <Operator beats>
Value extreme(const Value& value, const Arguments& arguments) {
    const auto [caseSensitive, path] = arguments.bind("case_sensitive", "attribute");
    const Entries keyed = withKeys(value, path, caseSensitive);
    const auto best = std::ranges::min_element(
        keyed, [](const auto& a, const auto& b) { return apply(beats, a.first, b.first).isTrue(); });
    return best == keyed.end() ? Value::undefined("item") : best->second;
}

Value sum(const Value& value, const Arguments& arguments) {
    const auto [path, start] = arguments.bind("attribute", "start");
    Value total = start.orElse(Value::number(0));
    for (const Value& item : followEach(value, path))
        total = apply(Operator::Add, total, item);
    return total;
}

Value joinItems(const Value& value, const Arguments& arguments) {
    const auto [separator, path] = arguments.bind("d", "attribute");
    return join(followEach(value, path), toText(separator));
}

template <std::int64_t index>
Value itemAt(const Value& value, const Arguments&) {
    return getItem(value.isString() ? value : iterate(value), index);
}

Value reverse(const Value& value, const Arguments&) {
    const Value reversed = getSlice(value.isString() ? value : iterate(value), {}, {}, std::int64_t{-1});
    return value.isString() ? reversed : Value(reversed.items(), ListKind::Generator);
}

/// The call of the filter or test that is named by an argument, with the arguments after that one.
Arguments forwarded(const Arguments& arguments, std::size_t index) {
    const Items& all = arguments.positional;
    return {all[index].view(), Items(all.begin() + static_cast<std::ptrdiff_t>(index) + 1, all.end()), arguments.named};
}

Value map(const Value& value, const Arguments& arguments) {
    Items items = value.isTrue() ? iterate(value).items() : Items();
    if (arguments.positional.empty()) {
        const auto [path, fallback] = arguments.bind("attribute", "default");
        for (Value& item : items) {
            item = follow(item, path);
            item = item.isUndefined() && fallback.isSet() ? fallback : item;
        }
    } else {
        const Arguments filter = forwarded(arguments, 0);
        for (Value& item : items)
            item = applyFilter(item, filter);
    }
    return {std::move(items), ListKind::Generator};
}

template <bool keeps, bool byAttribute>
Value select(const Value& value, const Arguments& arguments) {
    constexpr std::size_t testIndex = byAttribute ? 1 : 0;
    if (byAttribute && arguments.positional.empty())
        fail("'{}' needs an attribute's name", arguments.callee);
    const bool hasTest = arguments.positional.size() > testIndex;
    const Arguments test = hasTest ? forwarded(arguments, testIndex) : Arguments();
    const Value list = value.isTrue() ? iterate(value) : Value(Items());
    Budget::spend(list.items().size());
    Items items;
    for (const Value& item : list.items()) {
        const Value tested = byAttribute ? follow(item, arguments.positional[0]) : item;
        if ((hasTest ? applyTest(tested, test) : tested.isTrue()) == keeps)
            items.push_back(item);
    }
    return {std::move(items), ListKind::Generator};
}

Value count(const Value& value, const Arguments&) {
    return Value::number(length(value));
}

const std::map<std::string_view, Filter> filters = {
    {"abs", absolute},
    {"capitalize", caseFilter<Case::Capitalized>},
    {"count", count},
    {"d", orDefault},
    {"default", orDefault},
    {"dictsort", sortMapping},
    {"e", escape},
    {"escape", escape},
    {"first", itemAt<0>},
    {"float", toFloat},
    {"format", format},
    {"indent", indent},
    {"int", toInteger},
    {"items", [](const Value& v, const Arguments&) { return pairsOf(v.isUndefined() ? Value(Entries()) : v); }},
    {"join", joinItems},
    {"last", itemAt<-1>},
    {"length", count},
    {"list", [](const Value& v, const Arguments&) { return Value(iterate(v).items()); }},
    {"lower", caseFilter<Case::Lower>},
    {"map", map},
    {"max", extreme<Operator::Greater>},
    {"min", extreme<Operator::Less>},
    {"reject", select<false, false>},
    {"rejectattr", select<false, true>},
    {"replace", replaceAll},
    {"reverse", reverse},
    {"round", round},
    {"safe", [](const Value& v, const Arguments&) { return Value::markup(toText(v)); }},
    {"select", select<true, false>},
    {"selectattr", select<true, true>},
    {"sort", sort},
    {"string", toString},
    {"sum", sum},
    {"title", caseFilter<Case::JinjaTitle>},
    {"tojson", toJson},
    {"trim", trim},
    {"unique", unique},
    {"upper", caseFilter<Case::Upper>},
};

} // namespace

Value applyFilter(const Value& value, const Arguments& arguments) {
    const auto found = filters.find(arguments.callee);
    if (found == filters.end())
        fail("the filter '{}' is not supported", arguments.callee);
    // map('map', 'map', ...) recurses once for each of its arguments.
    thread_local int depth = 0;
    const Nesting nesting(depth, 20);
    Budget::spend(1 + arguments.positional.size() + arguments.named.size());
    return found->second(value, arguments);
}

} // namespace parlor::jinja
