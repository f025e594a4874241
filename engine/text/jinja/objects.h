#pragma once

#include "engine/text/jinja/budget.h"
#include "engine/text/jinja/value.h"

namespace parlor::jinja {

/// A global function or a macro.
class Function : public Object {
public:
    using Body = std::function<Value(const Arguments&)>;

    static Value make(Body body) { return {std::make_shared<Function>(std::move(body))}; }
    explicit Function(Body body) : body_(std::move(body)) {}

    std::string_view describe() const override { return "a function"; }
    bool isCallable() const override { return true; }
    Value call(const Arguments& arguments) override { return body_(arguments); }

private:
    Body body_;
};

/// The one thing that a template can change.
class Namespace : public Object {
public:
    explicit Namespace(Entries entries);

    std::string_view describe() const override { return "a namespace"; }
    std::optional<Value> attribute(std::string_view name) override;
    void set(std::string_view name, Value value);
    void clear() { entries_.clear(); }

private:
    Entries entries_;
    Budget::Memory memory_;
};

/// The `loop` variable. As in Jinja, a loop's condition is tried on an item only when that item is needed.
class Loop : public Object {
public:
    using Condition = std::function<bool(const Value& item)>;

    /// `list` must be a list; `condition` may be empty.
    Loop(Value list, Condition condition) : list_(std::move(list)), condition_(std::move(condition)) {}

    /// Moves to the next item; null at the end.
    const Value* advance();

    /// Forgets the condition, which refers to the statement under way.
    void finish() { condition_ = nullptr; }

    std::string_view describe() const override { return "a loop"; }
    std::optional<Value> attribute(std::string_view name) override;
    int depth() const override { return list_.depth() + 1; }

private:
    const Value* item(std::size_t index);
    std::size_t length();

    Value list_;
    Condition condition_;
    std::vector<const Value*> accepted_;
    std::size_t tried_ = 0;
    std::size_t visited_ = 0;
};

} // namespace parlor::jinja
