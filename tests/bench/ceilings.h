#pragma once

#include "engine/kernels/kernels.h"

#include <functional>
#include <span>

namespace parlor::bench {

/// The shortest of several runs, which is the one that the machine disturbed least.
double bestSeconds(const std::function<void()>& work);

/// What one core can do at most, in operations or bytes a second. A multiply-add is two operations.
struct Ceilings {
    double int8 = 0;
    double bfloat16 = 0;
    double float32 = 0;
    double memory = 0;
};

/// With the instructions that these kernels use. `memory` is larger than any cache.
Ceilings measureCeilings(const Kernels& kernels, std::span<const std::byte> memory);

} // namespace parlor::bench
