#pragma once

#include "app/tools/arithmetic/number.h"

#include <vector>

namespace parlor::app::arithmetic {

/// Whether a comma in its brackets may part two arguments.
bool takesSeveral(const std::string& function);

/// Throws an Error that lists the functions, for an unknown one.
Number callFunction(const std::string& name, const std::vector<Number>& arguments);

} // namespace parlor::app::arithmetic
