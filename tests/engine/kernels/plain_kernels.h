#pragma once

#include "engine/kernels/kernels.h"

namespace parlor::test {

/// The tuned kernels with AVX-512's tiles, over a vector of 16 lanes in plain C++ that any CPU runs.
extern const Kernels plainTable;

} // namespace parlor::test
