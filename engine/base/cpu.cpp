#include "engine/base/cpu.h"

#ifdef __x86_64__
#include <cpuid.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

#include <thread>

namespace parlor {

const CpuFeatures& cpuFeatures() {
    static const CpuFeatures features = [] {
        CpuFeatures found;
#ifdef __x86_64__
        // Every CPU with AVX2 and FMA has F16C, which Clang cannot ask for.
        found.avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
        // Clang before 18 cannot ask for this by name.
        unsigned leaf[4] = {};
        found.avxVnni = found.avx2 && __get_cpuid_count(7, 1, &leaf[0], &leaf[1], &leaf[2], &leaf[3]) != 0 &&
                        (leaf[0] & bit_AVXVNNI) != 0;
        found.avx512 = found.avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                       __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
        found.avx512Vnni = found.avx512 && __builtin_cpu_supports("avx512vnni");
        found.avx512Bf16 = found.avx512 && __builtin_cpu_supports("avx512bf16");
#elif defined(__aarch64__)
        found.neonDotProduct = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#endif
        return found;
    }();
    return features;
}

void relaxCpu() {
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    std::this_thread::yield();
#endif
}

} // namespace parlor
