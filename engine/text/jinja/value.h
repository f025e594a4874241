#pragma once

#include "engine/text/jinja/text.h"

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <variant>

namespace parlor::jinja {

class Object;
class Value;
using Items = std::vector<Value>;
using Entries = std::vector<std::pair<Value, Value>>;

/// Python's kinds of sequence, which print, compare and test differently.
enum class ListKind { List, Tuple, Range, View, Generator };

/// A Python value as a template sees it. Only an Object can change, so copies share their contents.
class Value {
public:
    enum class Type { Undefined, None, Boolean, Integer, Float, String, List, Dict, Object };

    /// An argument that was not given, which is also undefined.
    Value() = default;
    Value(std::nullptr_t) : data_(nullptr) {}
    Value(bool value) : data_(value) {}
    Value(std::int64_t value) : data_(value) {}
    Value(double value) : data_(value) {}
    Value(const char*) = delete;
    Value(Text text);
    Value(Items items, ListKind kind = ListKind::List);
    explicit Value(Entries entries); ///< The keys must differ.
    Value(std::shared_ptr<Object> object);

    /// `name` is for error messages, and must outlive the value.
    static Value undefined(std::string_view name);
    static Value number(std::size_t count) { return {static_cast<std::int64_t>(count)}; }

    /// A string marked as safe HTML, which escapes what is added to it.
    static Value markup(Text text);

    Type type() const { return static_cast<Type>(data_.index()); }
    bool isUndefined() const { return type() == Type::Undefined; }
    bool isNone() const { return type() == Type::None; }
    bool isInteger() const { return type() == Type::Boolean || type() == Type::Integer; }
    bool isNumber() const { return isInteger() || type() == Type::Float; }
    bool isString() const { return type() == Type::String; }
    bool isList() const { return type() == Type::List; }
    bool isDict() const { return type() == Type::Dict; }
    bool isMarkup() const;
    bool isGiven() const { return !isUndefined() || !std::get<Undefined>(data_).empty(); }

    /// Whether an optional argument was given, and not as None.
    bool isSet() const { return isGiven() && !isNone(); }
    Value orElse(const Value& fallback) const { return isGiven() ? *this : fallback; }

    bool isTrue() const;

    // Each of these throws an Error for a value of another type.
    std::int64_t integer() const;
    double real() const;
    const Text& text() const;
    std::string_view view() const { return text().view(); }
    const Items& items() const;
    ListKind listKind() const;
    const Entries& entries() const;

    /// Null unless the value is an Object.
    Object* object() const;

    /// Such as "a string", or "the undefined 'name'".
    std::string describe() const;
    [[noreturn]] void failAs(std::string_view wanted) const;

    /// How many values lie inside one another here. It is limited, as destroying them recurses.
    int depth() const;

private:
    using Undefined = std::string_view;
    struct String;
    struct List;
    struct Dict;

    std::variant<Undefined, std::nullptr_t, bool, std::int64_t, double, std::shared_ptr<const String>,
                 std::shared_ptr<const List>, std::shared_ptr<const Dict>, std::shared_ptr<Object>>
        data_;
};

/// The arguments of a call, a filter or a test.
struct Arguments {
    std::string_view callee; ///< For error messages.
    Items positional = {};
    std::vector<std::pair<std::string_view, Value>> named = {};

    /// The value of each named parameter. Throws an Error for an argument that fits none.
    template <typename... Names>
    std::array<Value, sizeof...(Names)> bind(Names... names) const {
        std::array<Value, sizeof...(Names)> values;
        bindTo(std::array<std::string_view, sizeof...(Names)>{names...}, values);
        return values;
    }

    void bindTo(std::span<const std::string_view> names, std::span<Value> values) const;
};

/// What is not plain data: a namespace, a loop, a macro, a function or a method.
class Object {
public:
    virtual ~Object() = default;
    virtual std::string_view describe() const = 0;
    virtual std::optional<Value> attribute(std::string_view /*name*/) { return std::nullopt; }
    virtual bool isCallable() const { return false; }
    virtual Value call(const Arguments& arguments);
    virtual int depth() const { return 0; }
};

} // namespace parlor::jinja
