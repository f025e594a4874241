#include "engine/text/jinja/objects.h"

#include "engine/base/fail.h"
#include "engine/text/jinja/operators.h"

namespace parlor::jinja {

Namespace::Namespace(Entries entries)
    : entries_(std::move(entries)), memory_(sizeof(Namespace) + entries_.size() * sizeof(Entries::value_type)) {
    Budget::spend(entries_.size());
}

std::optional<Value> Namespace::attribute(std::string_view name) {
    const Value* found = lookUp(entries_, name);
    return found ? std::optional(*found) : std::nullopt;
}

void Namespace::set(std::string_view name, Value value) {
    assign(entries_, Text(name), std::move(value));
}

const Value* Loop::advance() {
    const Value* next = item(visited_);
    visited_ += next ? 1 : 0;
    return next;
}

const Value* Loop::item(std::size_t index) {
    while (accepted_.size() <= index && tried_ < list_.items().size()) {
        const Value& candidate = list_.items()[tried_++];
        if (!condition_ || condition_(candidate))
            accepted_.push_back(&candidate);
    }
    return index < accepted_.size() ? accepted_[index] : nullptr;
}

std::size_t Loop::length() {
    if (!condition_)
        return accepted_.size() + list_.items().size() - tried_;
    item(list_.items().size());
    return accepted_.size();
}

std::optional<Value> Loop::attribute(std::string_view name) {
    const std::size_t index = visited_ - 1;
    if (name == "index0" || name == "index")
        return Value::number(name == "index" ? visited_ : index);
    if (name == "first")
        return index == 0;
    if (name == "last")
        return item(visited_) == nullptr;
    if (name == "length")
        return Value::number(length());
    if (name == "revindex0" || name == "revindex")
        return Value::number(length() - (name == "revindex" ? index : visited_));
    if (name == "depth0" || name == "depth")
        return Value::number(name == "depth" ? 1 : 0);
    if (name == "previtem" && index > 0)
        return *item(index - 1);
    if (const Value* next = name == "nextitem" ? item(visited_) : nullptr)
        return *next;
    if (name == "cycle")
        return Function::make([index](const Arguments& arguments) {
            if (arguments.positional.empty())
                fail("'cycle' needs values");
            return arguments.positional[index % arguments.positional.size()];
        });
    return std::nullopt;
}

} // namespace parlor::jinja
