// Times each tuned kernel on one core, as a share of what that core can do at most.
//
//     kernel_bench [avx512|avxvnni|avx2|neon] [TYPE...]

#include "engine/base/arithmetic.h"
#include "engine/base/system/pages.h"
#include "engine/kernels/kernels.h"
#include "engine/session/engine.h"
#include "tests/bench/ceilings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace parlor::bench {
namespace {

constexpr std::size_t columns = 2048;
constexpr std::size_t promptTokens = 256;
constexpr std::size_t memoryBytes = 200'000'000;

class KernelBench {
public:
    explicit KernelBench(const Kernels& kernels) : kernels_(kernels) {
        // These bytes make normal numbers in every type. Speed does not otherwise depend on the values.
        std::memset(weights_.data(), 0x3C, memoryBytes);
        std::fill_n(floats_.data<float>(), floats_.size() / sizeof(float), 0.01F);
        ceilings_ = measureCeilings(kernels, {weights_.data(), memoryBytes});
        fmt::print("{}, one core: {:.0f} int8 GOP/s, {:.0f} BF16 and {:.0f} F32 GFLOP/s, {:.1f} GB/s\n\n", kernels.name,
                   ceilings_.int8 / 1e9, ceilings_.bfloat16 / 1e9, ceilings_.float32 / 1e9, ceilings_.memory / 1e9);
        fmt::print("{:8}{:>20}{:>20}{:>20}{:>20}\n", "", "256 tokens, GOP/s", "1 token, GB/s", "4 tokens", "8 tokens");
    }

    void product(WeightType type) {
        Matrix matrix{type, 512, columns, weights_.data(), isQuantized(type)};
        const InputForm form = kernels_.productFor(matrix, promptTokens).form;
        const double ceiling = isQuantized(type)             ? ceilings_.int8
                               : form == InputForm::BFloat16 ? ceilings_.bfloat16
                               : type == WeightType::BF16    ? int16Ceiling()
                                                             : ceilings_.float32;
        fmt::print("{:8}", traits(type).name);
        report(2.0 * 512 * columns * promptTokens / seconds(matrix, promptTokens), ceiling);
        matrix.rows = memoryBytes / rowBytes(type, columns) / maxTaskRows * maxTaskRows;
        for (const std::size_t tokens : {1, 4, 8})
            report(static_cast<double>(storedBytes(matrix)) / seconds(matrix, tokens), ceilings_.memory);
        fmt::print("\n");
    }

    void attention() {
        constexpr std::size_t queries = 96;
        constexpr std::size_t width = 128;
        constexpr std::size_t slots = 256;
        constexpr int calls = 20;
        const TileProduct tile{
            floats_.data<float>(),          width, weights_.data(), 64, WeightType::F16, queries, width, slots,
            {results_.data<float>(), slots}};
        fmt::print("{:8}", "Scores");
        report(2.0 * calls * queries * width * slots / bestSeconds([&] {
                   for (int call = 0; call < calls; ++call)
                       kernels_.multiplyTile(tile, scratch_.data());
               }),
               int16Ceiling());
        fmt::print("\n");
    }

private:
    double int16Ceiling() const { return ceilings_.int8 / 2; }

    static void report(double rate, double ceiling) {
        fmt::print("{:13.1f} ({:3.0f}%)", rate / 1e9, 100 * rate / ceiling);
    }

    double seconds(const Matrix& matrix, std::size_t tokens) {
        const Product product = kernels_.productFor(matrix, tokens);
        const std::size_t stride = roundUp(bytesIn(product.form, columns), 128) + 64;
        kernels_.convert({floats_.data(), columns * sizeof(float), tokens}, columns, product.form,
                         {inputs_.data(), stride, tokens});
        return bestSeconds([&] {
            for (std::size_t first = 0; first < matrix.rows; first += product.taskRows)
                product.multiply(sliceRows(matrix, first, product.taskRows), {inputs_.data(), stride, tokens},
                                 {results_.data<float>(), product.taskRows}, scratch_.data());
        });
    }

    const Kernels& kernels_;
    Ceilings ceilings_;
    Pages weights_{memoryBytes, Pages::Use::Dense};
    Pages floats_{promptTokens * columns * sizeof(float)};
    Pages inputs_{2 * floats_.size(), Pages::Use::Dense};
    Pages results_{promptTokens * maxTaskRows * sizeof(float)};
    Pages scratch_{productScratchBytes(columns)};
};

} // namespace
} // namespace parlor::bench

int main(int argc, char** argv) {
    using namespace parlor;
    prepareProcess(argv);
    std::vector<std::string_view> wanted(argv + 1, argv + argc);
    const Kernels* kernels = avx512Kernels() != nullptr ? avx512Kernels() : avx2Kernels();
    for (const auto& [name, table] : {std::pair{"avx2", avx2Kernels()},
                                      {"avxvnni", avxVnniKernels()},
                                      {"avx512", avx512Kernels()},
                                      {"neon", neonKernels()}})
        if (std::erase(wanted, name) > 0)
            kernels = table;
    if (kernels == nullptr) {
        std::fputs("This CPU does not have those instructions.\n", stderr);
        return 1;
    }
    bench::KernelBench bench(*kernels);
    for (std::size_t index = 0; index < weightTypeCount; ++index)
        if (const auto type = static_cast<WeightType>(index);
            wanted.empty() || std::ranges::count(wanted, traits(type).name) > 0)
            bench.product(type);
    bench.attention();
}
