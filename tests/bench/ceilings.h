#pragma once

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

/// With the instructions of the AVX-512 or of the AVX2 kernels. `memory` is larger than any cache.
Ceilings measureCeilings(bool avx512, std::span<const std::byte> memory);

} // namespace parlor::bench
