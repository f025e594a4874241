#include "engine/text/jinja/value.h"

#include "engine/base/fail.h"
#include "engine/text/jinja/budget.h"

#include <algorithm>

namespace parlor::jinja {
namespace {

constexpr int maxValueDepth = 200;
constexpr std::size_t allocationBytes = 96;

} // namespace

struct Value::String {
    String(Text value, bool safe)
        : text(std::move(value)), isMarkup(safe), memory(allocationBytes + text.size() + text.marks().size_bytes()) {}

    Text text;
    bool isMarkup;
    Budget::Memory memory;
};

struct Value::List {
    List(Items values, ListKind listKind)
        : items(std::move(values)), kind(listKind), memory(allocationBytes + items.size() * sizeof(Value)) {
        Budget::spend(items.size());
        for (const Value& item : items)
            depth = std::max(depth, item.depth() + 1);
        Nesting::check(depth, maxValueDepth);
    }

    Items items;
    ListKind kind;
    Budget::Memory memory;
    int depth = 1;
};

struct Value::Dict {
    explicit Dict(Entries values)
        : entries(std::move(values)), memory(allocationBytes + entries.size() * sizeof(Entries::value_type)) {
        Budget::spend(entries.size());
        for (const auto& [key, value] : entries)
            depth = std::max({depth, key.depth() + 1, value.depth() + 1});
        Nesting::check(depth, maxValueDepth);
    }

    Entries entries;
    Budget::Memory memory;
    int depth = 1;
};

Value::Value(Text text) : data_(std::make_shared<const String>(std::move(text), false)) {}

Value::Value(Items items, ListKind kind) : data_(std::make_shared<const List>(std::move(items), kind)) {}

Value::Value(Entries entries) : data_(std::make_shared<const Dict>(std::move(entries))) {}

Value::Value(std::shared_ptr<Object> object) : data_(std::move(object)) {
    Nesting::check(depth(), maxValueDepth);
}

Value Value::undefined(std::string_view name) {
    Value value;
    value.data_ = name;
    return value;
}

Value Value::markup(Text text) {
    Value value;
    value.data_ = std::make_shared<const String>(std::move(text), true);
    return value;
}

bool Value::isMarkup() const {
    return isString() && std::get<std::shared_ptr<const String>>(data_)->isMarkup;
}

bool Value::isTrue() const {
    switch (type()) {
    case Type::Undefined:
    case Type::None:
        return false;
    case Type::Boolean:
    case Type::Integer:
    case Type::Float:
        return real() != 0;
    case Type::String:
        return !text().empty();
    case Type::List:
        return !items().empty() || listKind() == ListKind::Generator;
    case Type::Dict:
        return !entries().empty();
    case Type::Object:
        break;
    }
    return true;
}

std::int64_t Value::integer() const {
    if (!isInteger())
        failAs("an integer");
    return type() == Type::Boolean ? std::get<bool>(data_) : std::get<std::int64_t>(data_);
}

double Value::real() const {
    if (!isNumber())
        failAs("a number");
    return isInteger() ? static_cast<double>(integer()) : std::get<double>(data_);
}

const Text& Value::text() const {
    if (!isString())
        failAs("a string");
    return std::get<std::shared_ptr<const String>>(data_)->text;
}

const Items& Value::items() const {
    if (!isList())
        failAs("a list");
    return std::get<std::shared_ptr<const List>>(data_)->items;
}

ListKind Value::listKind() const {
    if (!isList())
        failAs("a list");
    return std::get<std::shared_ptr<const List>>(data_)->kind;
}

const Entries& Value::entries() const {
    if (!isDict())
        failAs("a mapping");
    return std::get<std::shared_ptr<const Dict>>(data_)->entries;
}

Object* Value::object() const {
    return type() == Type::Object ? std::get<std::shared_ptr<Object>>(data_).get() : nullptr;
}

std::string Value::describe() const {
    constexpr const char* types[] = {"nothing", "none",     "a boolean", "an integer",
                                     "a float", "a string", "",          "a mapping"};
    constexpr const char* lists[] = {"a list", "a tuple", "a range", "a view of a mapping", "a generator"};
    if (isUndefined() && isGiven())
        return fmt::format("the undefined '{}'", std::get<Undefined>(data_));
    if (const Object* found = object())
        return std::string(found->describe());
    return isList() ? lists[static_cast<int>(listKind())] : types[data_.index()];
}

void Value::failAs(std::string_view wanted) const {
    fail("expected {}, not {}", wanted, describe());
}

int Value::depth() const {
    if (isList())
        return std::get<std::shared_ptr<const List>>(data_)->depth;
    if (isDict())
        return std::get<std::shared_ptr<const Dict>>(data_)->depth;
    return type() == Type::Object ? object()->depth() : 0;
}

void Arguments::bindTo(std::span<const std::string_view> names, std::span<Value> values) const {
    if (positional.size() > names.size())
        fail("'{}' is supported with at most {} arguments", callee, names.size());
    std::ranges::copy(positional, values.begin());
    for (const auto& [name, value] : named) {
        Budget::spend(names.size());
        const std::size_t index = std::ranges::find(names, name) - names.begin();
        if (index == names.size() || index < positional.size())
            fail("'{}' does not take the argument '{}'", callee, name);
        values[index] = value;
    }
}

Value Object::call(const Arguments&) {
    fail("{} cannot be called", describe());
}

} // namespace parlor::jinja
