#pragma once

#include "engine/cpu/rows.h"

namespace parlor {

/// Writes one head's query or key from a row, through its norms, and turned by a row of the rotation's table.
void takeRotated(const Kernels& kernels, const RotatedHeads& heads, std::size_t row, std::size_t head,
                 std::size_t angle, float* to);

} // namespace parlor
