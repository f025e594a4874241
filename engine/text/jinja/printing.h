#pragma once

#include "engine/text/jinja/value.h"

// Values as Python writes them, whatever the C locale.
namespace parlor::jinja {

/// Appends Python's str() of the value.
void print(Text& out, const Value& value);
Text toText(const Value& value);

Text join(const Items& items, const Text& separator);

/// `pattern % values`.
Text formatPercent(const Text& pattern, const Value& values);

/// `pattern.format(...)`.
Text formatBraces(const Text& pattern, const Arguments& arguments);

} // namespace parlor::jinja
