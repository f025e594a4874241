#pragma once

#include "engine/kernels/kernels.h"

/// Constant data, so that no code built for an instruction set runs before the CPU is known to have it.
namespace parlor {

extern const Kernels avx2Table;
extern const Kernels avxVnniTable;
extern const Kernels avx512Table;
extern const Kernels avx512Bf16Table;
extern const Kernels neonTable;

} // namespace parlor
