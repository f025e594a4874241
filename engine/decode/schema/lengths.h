#pragma once

#include "engine/decode/schema/patterns.h"

namespace parlor::schema {

/// Those of a pattern's strings that have from `shortest` to `longest` characters. Empty if there are none. Throws an
/// Error if they are too much for the grammar, since each place in the pattern may need a rule for each length.
std::optional<Grammar::Rule> stringsOfLengths(Grammar& grammar, const Pattern& pattern, int shortest, int longest);

} // namespace parlor::schema
