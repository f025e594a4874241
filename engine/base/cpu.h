#pragma once

namespace parlor {

/// What the CPU and the operating system both support.
struct CpuFeatures {
    bool avx2 = false; ///< With FMA and F16C.
    bool avxVnni = false;
    bool avx512 = false; ///< F, BW, DQ and VL.
    bool avx512Vnni = false;
    bool avx512Bf16 = false;
    bool neonDotProduct = false;
};

const CpuFeatures& cpuFeatures();

/// One turn of a spin loop.
void relaxCpu();

} // namespace parlor
