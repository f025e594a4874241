#include "engine/kernels/blas/openblas.h"

#include "engine/base/fail.h"

#include <cblas.h>

#include <algorithm>
#include <mutex>
#include <vector>

namespace parlor::openblas {
namespace {

/// Keeps OpenBLAS's own threads out of the call, and guards the builds that need it.
std::unique_lock<std::mutex> enter() {
    static std::mutex mutex;
    // The OpenMP build holds this setting for each thread.
    thread_local const bool isSerialBuild = [] {
        const std::scoped_lock lock(mutex);
        openblas_set_num_threads(1);
        return openblas_get_parallel() == OPENBLAS_SEQUENTIAL;
    }();
    // The serial build shares its buffers without a lock, and is then silently wrong.
    return isSerialBuild ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();
}

} // namespace

std::string coreName() {
    return openblas_get_corename();
}

std::optional<std::string> betterCore(const CpuFeatures& cpu, std::string_view chosen) {
    if (cpu.avx512 && chosen != "SkylakeX" && chosen != "Cooperlake" && chosen != "SapphireRapids")
        return "SkylakeX";
    if (!cpu.avx512 && cpu.avx2 && chosen != "Haswell" && chosen != "Zen")
        return "Haswell";
    return std::nullopt;
}

void check() {
    // Past the size of OpenBLAS's shortcut for small matrices. The sums are exact in float.
    constexpr std::size_t size = 131;
    std::vector<float> left(size * size);
    std::vector<float> product(size * size);
    for (std::size_t i = 0; i < left.size(); ++i)
        left[i] = static_cast<float>(i * 7 % 11) - 5;
    multiply({left.data(), size}, {left.data(), size}, true, size, size, size, {product.data(), size});
    for (std::size_t m = 0; m < size; ++m) {
        const std::size_t n = m * 37 % size;
        float expected = 0;
        for (std::size_t k = 0; k < size; ++k)
            expected += left[m * size + k] * left[n * size + k];
        if (product[m * size + n] != expected)
            fail("OpenBLAS's \"{}\" kernels compute wrong results on this CPU. Update OpenBLAS, or set the environment "
                 "variable OPENBLAS_CORETYPE to Haswell.",
                 coreName());
    }
}

void multiply(Operand left, Operand right, bool transposeRight, std::size_t m, std::size_t n, std::size_t k,
              const Outputs& outputs) {
    const auto lock = enter();
    const auto size = [](std::size_t value) { return static_cast<blasint>(value); };
    if (m > 1) {
        cblas_sgemm(CblasRowMajor, CblasNoTrans, transposeRight ? CblasTrans : CblasNoTrans, size(m), size(n), size(k),
                    1, left.data, size(left.stride), right.data, size(right.stride), outputs.accumulate ? 1 : 0,
                    outputs.data, size(outputs.stride));
        return;
    }
    // sgemv scales by zero rather than clearing, which would keep a stale NaN.
    if (!outputs.accumulate)
        std::fill_n(outputs.data, n, 0.0F);
    cblas_sgemv(CblasRowMajor, transposeRight ? CblasNoTrans : CblasTrans, size(transposeRight ? n : k),
                size(transposeRight ? k : n), 1, right.data, size(right.stride), left.data, 1, 1, outputs.data, 1);
}

} // namespace parlor::openblas
