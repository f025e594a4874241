#include "engine/base/fail.h"
#include "engine/text/jinja/budget.h"
#include "engine/text/jinja/builtins.h"
#include "engine/text/jinja/operators.h"
#include "engine/text/jinja/printing.h"
#include "engine/text/jinja/strings.h"

#include <algorithm>
#include <map>

namespace parlor::jinja {
namespace {

using Method = Value (*)(const Value& self, const Arguments& arguments);
using Methods = std::map<std::string_view, Method>;

class BoundMethod : public Object {
public:
    BoundMethod(Value self, const Methods::value_type& method) : self_(std::move(self)), method_(method) {}

    std::string_view describe() const override { return "a method"; }
    bool isCallable() const override { return true; }
    int depth() const override { return self_.depth() + 1; }

    Value call(const Arguments& arguments) override {
        return method_.second(self_, {method_.first, arguments.positional, arguments.named});
    }

private:
    Value self_;
    const Methods::value_type& method_;
};

std::optional<std::string_view> optionalString(const Value& value) {
    return value.isSet() ? std::optional(value.view()) : std::nullopt;
}

Value toList(std::vector<Text> parts) {
    return Items(std::make_move_iterator(parts.begin()), std::make_move_iterator(parts.end()));
}

template <Side side>
Value stripString(const Value& self, const Arguments& arguments) {
    const auto [characters] = arguments.bind("chars");
    return strip(self.text(), side, optionalString(characters));
}

template <Side side>
Value splitString(const Value& self, const Arguments& arguments) {
    const auto [separator, limit] = arguments.bind("sep", "maxsplit");
    return toList(split(self.text(), optionalString(separator), limit.isGiven() ? limit.integer() : -1, side));
}

template <Side side>
Value partition(const Value& self, const Arguments& arguments) {
    const auto [separator] = arguments.bind("sep");
    const std::vector<Text> parts = split(self.text(), separator.view(), 1, side);
    if (parts.size() == 1)
        return {side == Side::Left ? Items{self, Text(), Text()} : Items{Text(), Text(), self}, ListKind::Tuple};
    const Text middle = self.text().slice(parts[0].size(), self.text().size() - parts[1].size());
    return {Items{parts[0], middle, parts[1]}, ListKind::Tuple};
}

bool hasAt(Side side, std::string_view text, std::string_view part) {
    Budget::spendOnBytes(part.size());
    return side == Side::Left ? text.starts_with(part) : text.ends_with(part);
}

template <Side side>
Value hasAffix(const Value& self, const Arguments& arguments) {
    const auto [affix, start, stop] = arguments.bind("affix", "start", "end");
    const Value text = start.isSet() || stop.isSet() ? getSlice(self, start, stop, {}) : self;
    const auto matches = [&](const Value& part) { return hasAt(side, text.view(), part.view()); };
    return affix.isList() ? std::ranges::any_of(affix.items(), matches) : matches(affix);
}

template <Side side>
Value removeAffix(const Value& self, const Arguments& arguments) {
    const auto [affix] = arguments.bind("affix");
    const Text& text = self.text();
    const std::size_t size = hasAt(side, text.view(), affix.view()) ? affix.text().size() : 0;
    return side == Side::Left ? text.slice(size, text.size()) : text.slice(0, text.size() - size);
}

template <Side side, bool mustExist>
Value findInString(const Value& self, const Arguments& arguments) {
    const auto [part, start, stop] = arguments.bind("sub", "start", "end");
    const Value text = start.isSet() || stop.isSet() ? getSlice(self, start, stop, {}) : self;
    std::size_t at = find(text.view(), part.view());
    for (std::size_t later = at; side == Side::Right && later != std::string_view::npos;
         later = find(text.view(), part.view(), at + 1))
        at = later;
    if (at == std::string_view::npos && mustExist)
        fail("'{}' did not find the string", arguments.callee);
    if (at == std::string_view::npos)
        return std::int64_t{-1};
    const std::size_t skipped = start.isSet() ? length(getSlice(self, {}, start, {})) : 0;
    return Value::number(skipped + countCharacters(text.view().substr(0, at)));
}

Value countInString(const Value& self, const Arguments& arguments) {
    const auto [part] = arguments.bind("sub");
    if (part.text().empty())
        return Value::number(length(self) + 1);
    return Value::number(split(self.text(), part.view(), -1, Side::Left).size() - 1);
}

Value replaceInString(const Value& self, const Arguments& arguments) {
    const auto [old, replacement, limit] = arguments.bind("old", "new", "count");
    return replace(self.text(), old.view(), replacement.text(), limit.isGiven() ? limit.integer() : -1);
}

Value joinStrings(const Value& self, const Arguments& arguments) {
    const Value list = iterate(arguments.bind("iterable")[0]);
    for (const Value& item : list.items())
        if (!item.isString())
            item.failAs("a string to join");
    return join(list.items(), self.text());
}

template <Case wanted>
Value caseMethod(const Value& self, const Arguments& arguments) {
    arguments.bind();
    return changeCase(self.text(), wanted);
}

template <bool (*holds)(char32_t)>
Value allCharacters(const Value& self, const Arguments& arguments) {
    arguments.bind();
    const std::string_view text = self.view();
    Budget::spend(text.size());
    for (std::size_t at = 0; at < text.size(); at += characterAt(text, at).size())
        if (!holds(codePoint(characterAt(text, at))))
            return false;
    return !text.empty();
}

bool isLetterOrDigit(char32_t code) {
    return isLetter(code) || isDigit(code);
}

Value countItems(const Value& self, const Arguments& arguments) {
    const Value wanted = arguments.bind("value")[0];
    return Value::number(std::ranges::count_if(self.items(), [&](const Value& item) { return equal(item, wanted); }));
}

Value indexOfItem(const Value& self, const Arguments& arguments) {
    const Value wanted = arguments.bind("value")[0];
    const auto found = std::ranges::find_if(self.items(), [&](const Value& item) { return equal(item, wanted); });
    if (found == self.items().end())
        fail("'index' did not find the item");
    return Value::number(found - self.items().begin());
}

Value getEntry(const Value& self, const Arguments& arguments) {
    const auto [key, fallback] = arguments.bind("key", "default");
    const Value* found = lookUp(self.entries(), key);
    return found ? *found : fallback.orElse(nullptr);
}

template <bool keys, bool values>
Value viewOf(const Value& self, const Arguments& arguments) {
    arguments.bind();
    Items items;
    for (const auto& [key, value] : self.entries())
        items.push_back(keys && values ? Value(Items{key, value}, ListKind::Tuple) : keys ? key : value);
    return {std::move(items), ListKind::View};
}

Value copy(const Value& self, const Arguments&) {
    return self;
}

const Methods stringMethods = {
    {"capitalize", caseMethod<Case::Capitalized>},
    {"count", countInString},
    {"endswith", hasAffix<Side::Right>},
    {"find", findInString<Side::Left, false>},
    {"format", [](const Value& self, const Arguments& a) -> Value { return formatBraces(self.text(), a); }},
    {"index", findInString<Side::Left, true>},
    {"isalnum", allCharacters<isLetterOrDigit>},
    {"isalpha", allCharacters<isLetter>},
    {"isdigit", allCharacters<isDigit>},
    {"islower", [](const Value& self, const Arguments&) -> Value { return applyTest(self, {"lower"}); }},
    {"isspace", allCharacters<isSpace>},
    {"isupper", [](const Value& self, const Arguments&) -> Value { return applyTest(self, {"upper"}); }},
    {"join", joinStrings},
    {"lower", caseMethod<Case::Lower>},
    {"lstrip", stripString<Side::Left>},
    {"partition", partition<Side::Left>},
    {"removeprefix", removeAffix<Side::Left>},
    {"removesuffix", removeAffix<Side::Right>},
    {"replace", replaceInString},
    {"rfind", findInString<Side::Right, false>},
    {"rindex", findInString<Side::Right, true>},
    {"rpartition", partition<Side::Right>},
    {"rsplit", splitString<Side::Right>},
    {"rstrip", stripString<Side::Right>},
    {"split", splitString<Side::Left>},
    {"splitlines", [](const Value& self,
                      const Arguments& a) { return toList(splitLines(self.text(), a.bind("keepends")[0].isTrue())); }},
    {"startswith", hasAffix<Side::Left>},
    {"strip", stripString<Side::Both>},
    {"title", caseMethod<Case::PythonTitle>},
    {"upper", caseMethod<Case::Upper>},
};

// transformers' sandbox hides the methods that change a list or a mapping.
const Methods listMethods = {{"copy", copy}, {"count", countItems}, {"index", indexOfItem}};

const Methods dictMethods = {
    {"copy", copy},
    {"get", getEntry},
    {"items", viewOf<true, true>},
    {"keys", viewOf<true, false>},
    {"values", viewOf<false, true>},
};

} // namespace

std::optional<Value> findMethod(const Value& value, std::string_view name) {
    if (!value.isString() && !value.isList() && !value.isDict())
        return std::nullopt;
    const Methods& methods = value.isString() ? stringMethods : value.isList() ? listMethods : dictMethods;
    const auto found = methods.find(name);
    if (found == methods.end())
        return std::nullopt;
    return Value(std::make_shared<BoundMethod>(value, *found));
}

} // namespace parlor::jinja
