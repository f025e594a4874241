#pragma once

#include "engine/base/cpu.h"
#include "engine/kernels/kernels.h"

#include <optional>
#include <string>

/// Every call to OpenBLAS. Each runs on its caller's thread alone, and several threads may call at once.
namespace parlor::openblas {

/// The kernels that OpenBLAS chose as it loaded, such as "Haswell".
std::string coreName();

/// The core to ask for instead of `chosen`, if that is a poor guess for a CPU with these features.
std::optional<std::string> betterCore(const CpuFeatures& cpu, std::string_view chosen);

/// Throws an Error if a small product comes out wrong.
void check();

struct Operand {
    const float* data;
    std::size_t stride;
};

/// outputs[m][n] = Σ left[m][k] × right[k][n], or × right[n][k] if `transposeRight`.
void multiply(Operand left, Operand right, bool transposeRight, std::size_t m, std::size_t n, std::size_t k,
              const Outputs& outputs);

} // namespace parlor::openblas
