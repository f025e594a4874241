#pragma once

#include "engine/kernels/kernels.h"
#include "engine/session/engine.h"

namespace parlor {

/// Throws an Error if this CPU lacks the instructions.
const Kernels& kernelsFor(Compute compute);
Compute computeOf(const Kernels& kernels);

} // namespace parlor
