#pragma once

#include <string_view>

namespace parlor {

/// Throws an Error unless a JSON Schema can be enforced whole, and some value fits it. It needs no model.
void checkJsonSchema(std::string_view text);

} // namespace parlor
