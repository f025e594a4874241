#include "tests/bench/ceilings.h"

#include "engine/base/cpu.h"

#include <algorithm>
#include <chrono>

namespace parlor::bench {
namespace {

constexpr long rounds = 200'000;

/// Runs an instruction on twelve registers that do not wait for one another, and gives the instructions a second.
#define INSTRUCTION_RATE(instruction)                                                                                  \
    (12 * rounds / bestSeconds([] {                                                                                    \
         asm volatile("vzeroall");                                                                                     \
         for (long round = 0; round < rounds; ++round)                                                                 \
             asm volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11\n" instruction "\\n\n.endr" ::);                           \
         asm volatile("vzeroupper");                                                                                   \
     }))

double readRate(std::span<const std::byte> memory) {
    const std::size_t half = memory.size() / 2;
    return static_cast<double>(memory.size()) / bestSeconds([&] {
               for (std::size_t offset = 0; offset < half; offset += 64) {
                   static_cast<void>(*static_cast<const volatile std::byte*>(&memory[offset]) |
                                     *static_cast<const volatile std::byte*>(&memory[half + offset]));
               }
           });
}

} // namespace

double bestSeconds(const std::function<void()>& work) {
    using Clock = std::chrono::steady_clock;
    Clock::duration best = Clock::duration::max();
    const auto deadline = Clock::now() + std::chrono::milliseconds(150);
    for (int run = 0; run < 3 || Clock::now() < deadline; ++run) {
        const auto start = Clock::now();
        work();
        best = std::min(best, Clock::now() - start);
    }
    return std::chrono::duration<double>(best).count();
}

Ceilings measureCeilings([[maybe_unused]] const Kernels& kernels, std::span<const std::byte> memory) {
    Ceilings ceilings{.memory = readRate(memory)};
#ifdef __x86_64__
    if (&kernels == avx512Kernels()) {
        ceilings.int8 = 128 * INSTRUCTION_RATE("vpdpbusd %%zmm14, %%zmm15, %%zmm");
        ceilings.float32 = 32 * INSTRUCTION_RATE("vfmadd231ps %%zmm14, %%zmm15, %%zmm");
        if (cpuFeatures().avx512Bf16)
            ceilings.bfloat16 = 64 * INSTRUCTION_RATE("vdpbf16ps %%zmm14, %%zmm15, %%zmm");
    } else if (cpuFeatures().avx2) {
        ceilings.int8 = 64 * INSTRUCTION_RATE("vpmaddubsw %%ymm14, %%ymm15, %%ymm");
        ceilings.float32 = 16 * INSTRUCTION_RATE("vfmadd231ps %%ymm14, %%ymm15, %%ymm");
    }
#endif
    return ceilings;
}

} // namespace parlor::bench
