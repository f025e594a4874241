#pragma once

#include <cstdint>

namespace parlor {

/// An index into a model's vocabulary.
using Token = std::int32_t;

} // namespace parlor
