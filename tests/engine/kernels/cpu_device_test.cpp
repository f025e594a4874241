#include "engine/cpu/cpu_device.h"
#include "engine/quant/half.h"
#include "tests/engine/kernels/samples.h"

#include <QTest>

#include <cmath>
#include <numeric>

using namespace parlor;
using namespace parlor::test;

namespace {

constexpr std::size_t width = 40;

/// softmax(query · latents) × latents
std::vector<double> attendInDoubles(const float* query, std::span<const float> latents) {
    std::vector<double> sums(width);
    double total = 0;
    for (std::size_t first = 0; first < latents.size(); first += width) {
        const double weight = std::exp(std::inner_product(query, query + width, &latents[first], 0.0));
        total += weight;
        for (std::size_t i = 0; i < width; ++i)
            sums[i] += weight * latents[first + i];
    }
    for (double& sum : sums)
        sum /= total;
    return sums;
}

} // namespace

/// What the tiny checkpoints are too small to reach.
class CpuDeviceTest : public QObject {
    Q_OBJECT

private slots:
    /// As in DeepSeek-V3, one token has the rows of a prompt's tile, and its context is split too.
    void aHundredHeadsShareOneLatent() {
        constexpr std::size_t heads = 100;
        constexpr std::size_t context = 333;
        std::mt19937 random;
        const std::vector<float> queries = randomFloats(random, heads * width);
        std::vector<float> latents = randomFloats(random, context * width);
        for (float& number : latents)
            number = toFloat(toHalf(number));

        for (const Kernels* kernels :
             {&blasKernels(), avx2Kernels(), avxVnniKernels(), avx512Kernels(), neonKernels()}) {
            if (kernels == nullptr)
                continue;
            CpuDevice device(*kernels, 3);
            const auto cache = device.makeCache(KeyValueShape{.heads = 1, .keyWidth = 0, .valueWidth = width},
                                                {.capacity = context, .batch = context, .type = WeightType::F16});
            const Tensor keys = device.makeTensor(context, width);
            device.write(latents, keys);
            device.remember({.turned = {keys, width}}, {}, std::array{SequenceRows{cache.get(), {0, context}}});

            const Tensor asking = device.makeTensor(1, heads * width);
            device.write(queries, asking);
            const Rows results =
                rowsOf(device.attend({.turned = {asking, width, width}}, {.heads = heads, .resultWidth = width},
                                     std::array{SequenceRows{cache.get(), {0, 1}, context - 1}}));
            for (std::size_t head = 0; head < heads; ++head) {
                const std::vector<double> expected = attendInDoubles(&queries[head * width], latents);
                // The latents are within 1, where this is F16's own step.
                for (std::size_t i = 0; i < width; ++i)
                    QCOMPARE_LT(std::abs(results[0][head * width + i] - expected[i]), 0x1p-11);
            }
        }
    }

    void prefetchBytesFollowsTheFasterDistance() {
        using namespace std::chrono_literals;
        std::array<std::chrono::microseconds, 28> layers{};
        for (std::size_t index = 0; index < layers.size(); ++index)
            layers[index] = index % 2 == 0 ? 1ms : 9ms;
        PrefetchTuner prefetchTuner;
        for (const std::size_t faster : {PrefetchTuner::near, PrefetchTuner::far, PrefetchTuner::near}) {
            constexpr int tokens = 20;
            int atFaster = 0;
            for (int token = 0; token < tokens; ++token)
                for (const auto& layer : layers) {
                    const bool isFaster = prefetchTuner.distance() == faster;
                    atFaster += isFaster ? 1 : 0;
                    prefetchTuner.record(&layer, layer + (isFaster ? 0us : 200us));
                }
            QCOMPARE_GT(atFaster, 0.8 * tokens * layers.size());
        }
    }
};

QTEST_GUILESS_MAIN(CpuDeviceTest)
#include "cpu_device_test.moc"
