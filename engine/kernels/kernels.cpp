#include "engine/kernels/kernels.h"

#include "engine/base/arithmetic.h"
#include "engine/base/cpu.h"
#include "engine/kernels/tuned_tables.h"

namespace parlor {

std::size_t bytesIn(InputForm form, std::size_t values) {
    if (form == InputForm::Blocks)
        return values / InputBlock::size * sizeof(InputBlock);
    if (form == InputForm::Shorts)
        return divideUp(values, shortPiece) * shortPieceBytes;
    return values * (form == InputForm::BFloat16 ? 2 : sizeof(float));
}

std::size_t productScratchBytes(std::size_t columns) {
    // OpenBLAS's panel of decoded weights, or a tuned tile's rows both packed and expanded.
    return leastScratchBytes + 128 * columns;
}

const Kernels* avx2Kernels() {
#ifdef __x86_64__
    if (cpuFeatures().avx2)
        return &avx2Table;
#endif
    return nullptr;
}

const Kernels* avxVnniKernels() {
#ifdef __x86_64__
    if (cpuFeatures().avxVnni)
        return &avxVnniTable;
#endif
    return nullptr;
}

const Kernels* avx512Kernels() {
#ifdef __x86_64__
    // Intel's BF16 products run at a quarter of the rate of its 16-bit integer ones.
    if (cpuFeatures().avx512Vnni)
        return cpuFeatures().avx512Bf16 && !__builtin_cpu_is("intel") ? &avx512Bf16Table : &avx512Table;
#endif
    return nullptr;
}

const Kernels* neonKernels() {
#ifdef __aarch64__
    if (cpuFeatures().neonDotProduct)
        return &neonTable;
#endif
    return nullptr;
}

} // namespace parlor
