#pragma once

#include "engine/text/jinja/value.h"

#include <chrono>

// What a template can call. Each throws an Error that names what Parlor does not support.
namespace parlor::jinja {

/// `value | callee(...)`.
Value applyFilter(const Value& value, const Arguments& arguments);

/// `value is callee(...)`.
bool applyTest(const Value& value, const Arguments& arguments);

/// A method of a string, a list or a mapping, bound to it.
std::optional<Value> findMethod(const Value& value, std::string_view name);

// The global functions, but for namespace(), which belongs to the evaluator.
Value makeRange(const Arguments& arguments);
Entries makeEntries(const Arguments& arguments);
Text formatTime(std::chrono::system_clock::time_point time, const Text& format);

} // namespace parlor::jinja
