#include "engine/session/back_ends.h"

#include "engine/base/fail.h"

#include <algorithm>
#include <array>

namespace parlor {
namespace {

struct BackEnd {
    Compute compute;
    const char* instructions;
    const Kernels* kernels; ///< Null if this CPU lacks the instructions.
};

/// The fastest first.
std::array<BackEnd, 5> backEnds() {
    return {{{Compute::Avx512, "AVX-512 with VNNI", avx512Kernels()},
             {Compute::AvxVnni, "AVX-VNNI", avxVnniKernels()},
             {Compute::Avx2, "AVX2", avx2Kernels()},
             {Compute::Neon, "NEON with the dot product", neonKernels()},
             {Compute::Blas, "", &blasKernels()}}};
}

} // namespace

const Kernels& kernelsFor(Compute compute) {
    for (const BackEnd& backEnd : backEnds()) {
        if (backEnd.compute == compute && backEnd.kernels == nullptr)
            fail("This CPU does not have {}.", backEnd.instructions);
        if (backEnd.kernels != nullptr && (compute == Compute::Auto || compute == backEnd.compute))
            return *backEnd.kernels;
    }
    return blasKernels();
}

Compute computeOf(const Kernels& kernels) {
    const auto all = backEnds();
    return std::ranges::find(all, &kernels, &BackEnd::kernels)->compute;
}

} // namespace parlor
